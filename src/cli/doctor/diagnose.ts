import { isSea } from "node:sea";
import { BRIDGE_VERSION, isOlder } from "../../codex/version.js";
import type { CodexFlags } from "../codex-flags.js";
import { checkCodex } from "./codex.js";
import { checkDaemon } from "./daemon.js";
import { error, type Finding, named, type Outcome, ok } from "./finding.js";
import { checkNeovim } from "./neovim.js";
import { checkUndo } from "./undo.js";

const OLDEST_NODE = "20.20";
const COLUMN_WIDTH = 9;

export async function diagnose(flags: CodexFlags): Promise<Finding[]> {
  return [
    ...named("node", checkNode()),
    ...(await checkCodex(flags)),
    ...named("daemon", await checkDaemon()),
    ...named("undo", await checkUndo()),
    ...named("neovim", checkNeovim()),
  ];
}

export function formatFindings(findings: Finding[]): string {
  const rows = findings.flatMap((finding) => [
    row(finding.status, finding.check, finding.message),
    ...("fix" in finding ? [row("", "fix", finding.fix)] : []),
  ]);
  return [`codex-bridge ${BRIDGE_VERSION} on ${process.platform}-${process.arch}\n`, ...rows].join("\n");
}

function row(status: string, subject: string, text: string): string {
  const lead = status.padEnd(COLUMN_WIDTH) + subject.padEnd(COLUMN_WIDTH);
  return lead + text.trim().replaceAll("\n", `\n${" ".repeat(lead.length)}`);
}

function checkNode(): Outcome {
  const found = `Node ${process.versions.node} ${isSea() ? "inside" : "at"} ${process.execPath}`;
  if (!isOlder(process.versions.node, OLDEST_NODE)) return ok(found);
  return error(`${found} is too old.`, `Install Node ${OLDEST_NODE} or newer, or use the single executable.`);
}
