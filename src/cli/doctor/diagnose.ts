import { isSea } from "node:sea";
import { BRIDGE_VERSION } from "../../codex/version.js";
import type { CodexFlags } from "../codex-options.js";
import { checkCodex, NEEDS_CODEX } from "./codex.js";
import { error, type Finding, isOlder, named, type Outcome, ok } from "./finding.js";
import { checkNeovim } from "./neovim.js";
import { checkPlugin } from "./plugin.js";

const OLDEST_NODE = "20.20";

export async function diagnose(flags: CodexFlags): Promise<Finding[]> {
  const codex = await checkCodex(flags);
  const hasCodex = !codex.some(({ check, status }) => check === "codex" && status === "error");
  const plugin = hasCodex ? await checkPlugin(flags) : NEEDS_CODEX;
  return [...named("node", checkNode()), ...codex, ...named("neovim", checkNeovim()), ...named("plugin", plugin)];
}

export function formatFindings(findings: Finding[]): string {
  const rows = findings.map((finding) => {
    const row = `${finding.status.padEnd(9)}${finding.check.padEnd(9)}${finding.message}`;
    return "fix" in finding ? `${row}\n${"fix".padStart(12).padEnd(18)}${finding.fix}` : row;
  });
  return [`codex-bridge ${BRIDGE_VERSION} on ${process.platform}-${process.arch}\n`, ...rows].join("\n");
}

function checkNode(): Outcome {
  const found = `Node ${process.versions.node} ${isSea() ? "inside" : "at"} ${process.execPath}`;
  if (!isOlder(process.versions.node, OLDEST_NODE)) return ok(found);
  return error(`${found} is too old.`, `Install Node ${OLDEST_NODE} or newer, or use the single executable.`);
}
