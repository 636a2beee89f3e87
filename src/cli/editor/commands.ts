import type { Command } from "commander";
import { settleV8 } from "../agent/v8.js";
import { connectOptions } from "../codex-flags.js";
import { addCodexOptions, inheritedFlags } from "../codex-options.js";

export function addEditorCommands(program: Command): void {
  addCodexOptions(program.command("lsp"))
    .description("serve the Neovim plugin on stdio; the plugin starts this itself")
    .action(async (_flags, command: Command) => {
      const { serveLanguageServer } = await import("../../editor/lsp/server.js");
      serveLanguageServer(connectOptions(inheritedFlags(command)));
      settleV8();
    });
}
