import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { WriteStream } from "node:tty";
import { styleText } from "node:util";
import { visible } from "../../base/printable.js";
import { codexHome } from "../../codex/home.js";
import type { FileDiff } from "../../undo/changes.js";
import { whyNotCovered } from "../../undo/coverage.js";
import { type UndoHistory, workTreeOf } from "../../undo/history.js";
import type { Direction } from "../../undo/stacks.js";
import { UndoStore } from "../../undo/store.js";
import { planNotes, planQuestion, restoreCaveats, resultNotes, turnCaveats, turnSummary } from "../../undo/wording.js";
import { patchOf, quotedPath } from "./patch.js";

const EXIT_INCOMPLETE = 1;
/** Keys typed before the question appeared arrive within this time, and must not answer it. */
const TYPE_AHEAD_MS = 100;
const MAX_PREVIEW_LINES = 200;
const STYLES = { "+": "green", "-": "red", "@": "cyan", d: "bold" } as const;
const VERBS = { added: "bring back", modified: "restore", deleted: "remove" };

/** Returns the exit code, which is 0 only if the whole turn was restored. */
export async function restore(direction: Direction, session: string | undefined, isAgreed: boolean): Promise<number> {
  const plan = await (await historyOf(session, direction)).plan(direction);
  if (!plan) throw new Error(`There is nothing to ${direction}.`);
  if (!isAgreed) {
    if (plan.turn.root !== workTreeOf(process.cwd())?.root && plan.files.length > 0) say(`In ${plan.turn.root}:`);
    preview(plan.files);
    for (const note of planNotes(plan, quotedPath)) say(note);
    if (!(await confirm(planQuestion(plan)))) return EXIT_INCOMPLETE;
  } else say(`${planQuestion(plan)} Yes (--yes)`);

  const result = await plan.apply();
  if (isAgreed) for (const note of restoreCaveats(plan, quotedPath)) say(note);
  const command = (name: Direction) => `\`codex-bridge ${name}${session ? ` ${session.trim()}` : ""}\``;
  for (const note of resultNotes(result, command, quotedPath)) say(note);
  return result.turn.problem || result.conflicts.length + result.failures.length > 0 ? EXIT_INCOMPLETE : 0;
}

export async function diff(session: string | undefined, isWholeSession: boolean): Promise<number> {
  const changes = await (await historyOf(session, "diff")).changes(isWholeSession ? "session" : "latest");
  if (changes?.problem) throw new Error(turnSummary(changes));
  // The reader of a pipe, such as `head`, may leave early.
  process.stdout.on("error", () => process.exit(0));
  for (const file of changes?.files ?? []) writePatch(process.stdout, patchOf(file));
  if (!changes?.files.length) console.error("No changes: nothing was changed, or all of it has been undone.");
  for (const note of changes ? turnCaveats(changes, quotedPath) : []) console.error(visible(note));
  return 0;
}

async function historyOf(session: string | undefined, purpose: Direction | "diff"): Promise<UndoHistory> {
  const store = new UndoStore(codexHome());
  const id = session?.trim().toLowerCase() ?? (await store.latestSession(process.cwd(), purpose));
  if (id !== undefined && store.has(id)) return store.history(id);
  if (id !== undefined) {
    throw new Error(
      `No snapshots of the session ${JSON.stringify(session)} are in ${store.folder}. It may have expired, or have run outside a Git work tree or with --no-undo.`,
    );
  }
  throw new Error((await whyNotCovered(process.cwd())) ?? "No session has changed files in this work tree.");
}

function preview(files: FileDiff[]): void {
  let lines = 0;
  for (const file of files) {
    const hunks = lines < MAX_PREVIEW_LINES ? file.hunks() : "";
    const remark = file.remark();
    say(`${VERBS[file.status]} ${quotedPath(file.path)}${remark ? ` (${remark})` : ""}`);
    lines += hunks.split("\n").length - 1;
    if (lines < MAX_PREVIEW_LINES) writePatch(process.stdout, hunks);
  }
  if (lines >= MAX_PREVIEW_LINES) say("The remaining diffs are too long to show here.");
}

async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new Error("Nothing was changed, since there is no terminal to ask on. Add --yes to go ahead.");
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new AbortController();
  terminal.on("close", () => closed.abort()).on("SIGINT", () => terminal.close());
  await sleep(TYPE_AHEAD_MS);
  if (!closed.signal.aborted) terminal.write(null, { ctrl: true, name: "u" });
  const answer = await terminal.question(`${visible(question)} [y/N] `, { signal: closed.signal }).catch(() => "");
  terminal.close();
  const isYes = /^y(es)?$/i.test(answer.trim());
  if (!isYes) say("Nothing was changed.");
  return isYes;
}

/** A pipe gets the exact text, so that it can be applied. A terminal must not be driven by it. */
function writePatch(stream: WriteStream, patch: string): void {
  const styled = (line: string) => {
    const style = STYLES[line[0] as keyof typeof STYLES];
    return style ? styleText(style, line, { stream }) : line;
  };
  stream.write(stream.isTTY ? visible(patch.replaceAll("\r\n", "\n")).replace(/.+/g, styled) : patch);
}

function say(text: string): void {
  console.log(visible(text));
}
