import * as z from "zod";

const truncated = z.boolean().optional();
const zMatch = z.object({ path: z.string(), line: z.number(), text: z.string() });
const listed = (lines: string[], isCut: boolean | undefined, whenEmpty: string) =>
  [...lines, ...(isCut ? ["…"] : [])].join("\n") || whenEmpty;

const READERS: Record<string, z.ZodType<string>> = {
  read_file: z.object({ content: z.string() }).transform(({ content }) => content),
  list_files: z
    .object({ files: z.array(z.string()), next_offset: z.number().nullable(), truncated })
    .transform((page) => listed(page.files, page.truncated || page.next_offset !== null, "No files.")),
  search_files: z.object({ matches: z.array(zMatch), truncated }).transform((found) => {
    const lines = found.matches.map(({ path, line, text }) => `${path}:${line + 1}: ${text}`);
    return listed(lines, found.truncated, "No matches.");
  }),
};

/** What a file tool told the model, for a person to read. It is empty for a change, which its diff shows. */
export function fileToolText(tool: string, output: string): string {
  try {
    const result: unknown = JSON.parse(output);
    return READERS[tool]?.parse(result) ?? "";
  } catch {
    // A refusal is a sentence already.
    return output;
  }
}
