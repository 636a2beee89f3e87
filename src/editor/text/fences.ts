const FENCED = /^\s*(`{3,}|~{3,})([^\n`]*)\n(?:([\s\S]*?\n))??[ \t]*\1\s*$/;
const STARTS_WITH_FENCE = /^\s*(```|~~~)/;
const MARKDOWN_FILE = /\.(md|mdx|mdc|markdown|qmd|rmd)$/i;
const MARKDOWN_LABEL = /^(md|mdx|markdown)$/i;

/** Models wrap code in a Markdown fence out of habit. It is kept only where a fence could be the content itself. */
export function withoutFence(path: string, original: string, replacement: string): string {
  const [whole, fence = "", label = "", body = ""] = FENCED.exec(replacement) ?? [];
  const holdsSeveral = body.split("\n").some((line) => line.trim() === fence) && !MARKDOWN_LABEL.test(label.trim());
  if (!whole || holdsSeveral || STARTS_WITH_FENCE.test(original)) return replacement;
  return MARKDOWN_FILE.test(path) && !MARKDOWN_LABEL.test(label.trim()) ? replacement : body;
}
