import { type Command, InvalidArgumentError } from "commander";
import { checkSharable } from "../agent/command.js";
import { ownInvocation, packageFile } from "../invocation.js";
import { givenFlags } from "./given-flags.js";
import { endsWithUpgrade, lastingPath } from "./lasting-path.js";
import { EDITORS, type Editor, editorSnippet } from "./snippets.js";

/** The subcommands and flags for setting things up. */
export function addSetupCommands(program: Command): void {
  program
    .option("--extract-runtime", "print the folder of this program's files, which the single executable extracts first")
    .on("option:extract-runtime", () => {
      console.log(packageFile(""));
      process.exit();
    });

  program
    .command("config")
    .description("print the settings that make an editor use this installation; writes no file")
    .argument("<editor>", EDITORS.join(", "), parseEditor)
    .addHelpText("after", "\nFlags before the word config go into the settings: codex-bridge --shared config zed")
    .showHelpAfterError("The agent's flags go before the word config. Run codex-bridge --help for usage.")
    .action((editor: Editor) => {
      const flags = givenFlags(program);
      if (editor === "neovim" && flags.length > 0) {
        throw new Error("The Neovim plugin does not take the agent's flags. Its options are in :help codex-bridge.");
      }
      if (program.opts().shared) checkSharable(program.opts());
      const invocation = ownInvocation();
      const command = lastingPath(invocation.command, process.env.PATH);
      const { place, text } = editorSnippet(editor, { command, args: [...invocation.args, ...flags] });
      // Only the snippet goes to stdout, so that it can be piped.
      console.error(`Add this to ${place}:\n`);
      console.log(text);
      for (const name of Object.keys(invocation.env).filter((name) => process.env[name])) {
        console.error(`\nYou have set ${name}. An editor that is not started from this shell must be given it too.`);
      }
      if (invocation.args.some((path) => /[\\/]_npx[\\/]/.test(path))) {
        console.error("\nThis path is in npx's cache, which npm may clear. Install codex-bridge, and run this again.");
      } else if ([command, ...invocation.args].some(endsWithUpgrade)) {
        console.error("\nA path in this snippet names a release of Node. Run this again after you upgrade Node.");
      }
    });
}

function parseEditor(text: string): Editor {
  const editor = EDITORS.find((name) => name === text.trim().toLowerCase());
  if (!editor) throw new InvalidArgumentError(`Choose from: ${EDITORS.join(", ")}.`);
  return editor;
}
