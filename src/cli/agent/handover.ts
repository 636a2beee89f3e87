import { type HeadStart, useHeadStart } from "../../base/spawn.js";
import { useRuntime } from "../../codex/binary.js";
import { type Installation, useInstallation } from "../invocation.js";
import { useCodeCache } from "./v8.js";

/** Where the single executable keeps what an npm package has in its folder and in node_modules. */
export interface Extracted {
  installation: Installation;
  locateCodex(): string;
}

/** What ../run-bundle.ts gives the bundle that it loads. Each has its own copy of every module. */
export interface Handover {
  saveCodeCache(): void;
  codex: HeadStart | undefined;
  extracted: Extracted | undefined;
}

export function takeOver({ saveCodeCache, codex, extracted }: Handover): void {
  useCodeCache(saveCodeCache);
  useHeadStart(codex);
  if (!extracted) return;
  useInstallation(extracted.installation);
  useRuntime(extracted.locateCodex);
}
