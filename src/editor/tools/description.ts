import { resolve } from "node:path";
import { isRecord } from "../../base/json.js";
import { relativeName } from "../../workspace/names.js";
import { changedLines } from "../text/changes.js";
import { abridge } from "../text/document.js";
import { applyEdits } from "../text/edits.js";
import { applyEditsInput, writeFileInput } from "./writing.js";

const MAX_TITLE_BYTES = 300;
const MAX_LOCATIONS = 32;

/** A tool call as Codex stores it. `output` and `success` are unknown while it runs. */
interface FileToolCall {
  tool: string;
  arguments: unknown;
  output: string | undefined;
  success: boolean | undefined;
}

interface FileToolDescription {
  kind: "read" | "search" | "edit";
  title: string;
  /** Absolute paths and one-based lines. */
  locations: Array<{ path: string; line?: number }>;
  /** `diff` is the whole content for `add`, and unified hunks without file headers for `update`. */
  change?: { path: string; kind: "add" | "update"; diff: string };
}

/** How to show a call of one of the six file tools, from the call alone. Other tools give `undefined`. */
export function describeFileToolCall(root: string, call: FileToolCall): FileToolDescription | undefined {
  const input = isRecord(call.arguments) ? call.arguments : {};
  const output = (call.success && parseRecord(call.output)) || {};
  const given = String(output.path ?? input.path ?? "");
  const name = nameWithin(root, given);
  const shown = abridge(name ?? given, MAX_TITLE_BYTES);
  const path = name ? resolve(root, name) : undefined;
  const at = (line?: number) => (path ? [line === undefined ? { path } : { path, line: line + 1 }] : []);
  const scope = shown ? ` in ${shown}` : "";

  switch (call.tool) {
    case "list_files":
      return { kind: "search", title: `List files${scope}`, locations: [] };
    case "search_files": {
      const query = abridge(String(input.query ?? ""), MAX_TITLE_BYTES);
      return { kind: "search", title: `Search for "${query}"${scope}`, locations: [] };
    }
    case "read_file": {
      const line = Number.isInteger(input.start_line) ? Math.max(0, Number(input.start_line)) : undefined;
      return { kind: "read", title: `Read ${shown}`, locations: at(line) };
    }
    case "create_directory":
      return { kind: "edit", title: `Create directory ${shown}`, locations: [] };
    case "write_file":
    case "apply_edits": {
      const title = `${input.revision ? "Edit" : "Create"} ${shown}`;
      if (path && output.created === true) {
        return { kind: "edit", title, locations: at(0), change: { path, kind: "add", diff: createdText(input) } };
      }
      if (!path || typeof output.diff !== "string" || !output.diff) return { kind: "edit", title, locations: at() };
      return {
        kind: "edit",
        title: output.diff_truncated ? `${title} (diff shortened)` : title,
        locations: changedLines(output.diff).slice(0, MAX_LOCATIONS).flatMap(at),
        change: { path, kind: "update", diff: output.diff },
      };
    }
    default:
      return undefined;
  }
}

function createdText(input: unknown): string {
  const edits = applyEditsInput.safeParse(input).data?.edits;
  return edits ? applyEdits("", edits) : (writeFileInput.safeParse(input).data?.content ?? "");
}

/** A refused call may name anything, and must not send the editor there. */
function nameWithin(root: string, path: string): string | undefined {
  try {
    return relativeName([root], path);
  } catch {
    return undefined;
  }
}

function parseRecord(text: string | undefined): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text ?? "");
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
