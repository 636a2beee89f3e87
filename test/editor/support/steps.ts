import { execFileSync } from "node:child_process";
import { call } from "../../../src/testing/index.js";

/** A tool's JSON result, without what code mode puts around it. */
export function parsed(output) {
  return JSON.parse(output.slice(output.indexOf("{")));
}

/** Calls a tool with the revision that the model was last told. */
export function revised(name, input) {
  return ({ toolOutputs, userTexts }) => {
    const revisions = [userTexts.at(-1), ...toolOutputs].join().matchAll(/revision"?: ?"?([0-9a-f]{24})/gi);
    return call(name, { ...input, revision: [...revisions].at(-1)[1] });
  };
}

export const edit = (path, old_text, new_text) => [
  call("read_file", { path }),
  revised("apply_edits", { path, edits: [{ old_text, new_text }] }),
];

export const comment = (start_line, end_line, message) => ({ start_line, end_line, message });

/** Holds a scripted response until it is opened. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export function commitAll(cwd) {
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    [...author, "commit", "-qm", "Start"],
  ])
    execFileSync("git", args, { cwd });
}

export const MODEL_FAMILIES = [
  ["gpt-5.5", "gpt-5.5"],
  ["the default model, in code mode", null],
];
