import { bullets, type SlashCommand } from "./command.js";

export const statusCommand: SlashCommand = {
  description: "Show this session's settings",
  async run({ codex, thread, options, terminalCommand }) {
    const { cwd, modelProvider, sandboxPolicy } = thread.settings;
    return bullets([
      `Session: ${thread.id}`,
      `Directory: ${cwd}`,
      ...options().map(({ name, value }) => `${name}: ${value}`),
      `Sandbox: ${sandboxPolicy.type}`,
      `Provider: ${modelProvider}`,
      `Codex: ${codex.server.version}`,
      terminalCommand
        ? `In a terminal: \`${terminalCommand}\``
        : `In a terminal, once it is closed here: \`codex resume ${thread.id}\``,
    ]);
  },
};
