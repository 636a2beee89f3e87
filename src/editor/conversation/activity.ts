import { isRecord } from "../../base/json.js";
import type { ToolCall } from "../../session/updates.js";
import type { Exchange } from "../api.js";
import { abridge } from "../text/document.js";
import { describeFileToolCall } from "../tools/description.js";

export const MAX_RECENT_ACTIONS = 100;
const MAX_TITLE_BYTES = 300;
const MAX_DETAIL_BYTES = 1024;

const TITLES: Record<string, string> = {
  get_editor_state: "Look at the editor",
  open_file: "Open",
  delete_file: "Delete",
  rename_file: "Rename",
  select_text: "Select in",
  add_annotations: "Annotate",
  dismiss_annotations: "Dismiss annotations",
  run_editor_action: "Run",
};

type Action = Exchange["activity"]["recent"][number];

/** A tool call in words. The detail is a path and an error, never what a file holds. */
export function actionOf(root: string, { name = "", title, rawInput, status, content = [] }: ToolCall): Action {
  const input = isRecord(rawInput) ? rawInput : {};
  const described = describeFileToolCall(root, { tool: name, arguments: input, output: undefined, success: undefined });
  const ours = TITLES[name] && `${TITLES[name]} ${input.path ?? input.action ?? ""}`.trim();
  const failed = status === "failed";
  const texts = content.map((one) => (one.type === "content" && one.content.type === "text" ? one.content.text : ""));
  const detail = [described?.locations[0]?.path, ...(failed ? texts : [])].filter(Boolean).join("\n");
  return bounded(described?.title ?? ours ?? title ?? name, detail, failed);
}

function bounded(title: string, detail: string, failed: boolean): Action {
  return { title: abridge(title, MAX_TITLE_BYTES), detail: abridge(detail, MAX_DETAIL_BYTES), failed };
}
