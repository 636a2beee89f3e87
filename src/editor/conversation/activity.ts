import { isRecord } from "../../base/json.js";
import type { ThreadItem } from "../../codex/generated/protocol.js";
import type { Exchange } from "../api.js";
import { abridge } from "../text/document.js";
import { describeFileToolCall } from "../tools/description.js";

export const MAX_RECENT_ACTIONS = 100;
const MAX_TITLE_BYTES = 300;
const MAX_DETAIL_BYTES = 1024;

const TITLES: Record<string, string> = {
  get_editor_state: "Look at the editor",
  open_file: "Open",
  select_text: "Select in",
  add_annotations: "Annotate",
  dismiss_annotations: "Dismiss annotations",
  run_editor_action: "Run",
};

type Action = Exchange["activity"]["recent"][number];

/** A tool call in words. The detail is a path and an error, never what a file holds. */
export function actionOf(root: string, item: ThreadItem): Action | undefined {
  if (item.type === "mcpToolCall") {
    return bounded(`${item.server}: ${item.tool}`, item.error?.message ?? "", item.status === "failed");
  }
  if (item.type !== "dynamicToolCall") return undefined;
  const input = isRecord(item.arguments) ? item.arguments : {};
  const described = describeFileToolCall(root, {
    tool: item.tool,
    arguments: input,
    output: undefined,
    success: undefined,
  });
  const title = described?.title ?? `${TITLES[item.tool] ?? item.tool} ${input.path ?? input.action ?? ""}`.trim();
  const failed = item.status === "failed" || item.success === false;
  const error = failed ? (item.contentItems ?? []).map((part) => (part.type === "inputText" ? part.text : "")) : [];
  return bounded(title, [described?.locations[0]?.path, ...error].filter(Boolean).join("\n"), failed);
}

function bounded(title: string, detail: string, failed: boolean): Action {
  return { title: abridge(title, MAX_TITLE_BYTES), detail: abridge(detail, MAX_DETAIL_BYTES), failed };
}
