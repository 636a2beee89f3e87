import type { Command } from "commander";

const SESSION = "a session's id (default: whichever has this work tree's latest turn)";
const RESTORES = {
  undo: "take back the file changes of a session's latest turn",
  redo: "reverse the latest undo",
} as const;

export function addUndoCommands(program: Command): void {
  for (const direction of ["undo", "redo"] as const) {
    program
      .command(direction)
      .description(RESTORES[direction])
      .argument("[session]", SESSION)
      .option("-y, --yes", "do not ask")
      .action(async (session: string | undefined, { yes = false }) => {
        process.exitCode = await (await import("./actions.js")).restore(direction, session, yes);
      });
  }
  program
    .command("diff")
    .description("show what a session's latest turn changed")
    .argument("[session]", SESSION)
    .option("--all", "show what the whole session changed")
    .action(async (session: string | undefined, { all = false }) => {
      // The word is accepted because an editor's command is `/diff session`.
      const isWord = session?.toLowerCase() === "session";
      process.exitCode = await (await import("./actions.js")).diff(isWord ? undefined : session, all || isWord);
    });
}
