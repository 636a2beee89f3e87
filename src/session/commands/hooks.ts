import type { HookMetadata } from "../../codex/generated/protocol.js";
import { codeSpan } from "../projection/messages.js";
import { bullets, type SlashCommand } from "./command.js";

export const hooksCommand: SlashCommand = {
  description: "List the hooks, and which of them do not run",
  async run({ codex, thread }, _, signal) {
    const { data } = await codex.request("hooks/list", { cwds: [thread.settings.cwd] }, { signal });
    const lines = data.flatMap(({ hooks, warnings, errors }) => [
      ...hooks.map(describe),
      ...warnings,
      ...errors.map(({ path, message }) => `${codeSpan(path)}: ${message}`),
    ]);
    return bullets(lines, "No hooks.");
  },
};

/** A hook's command is left out, since it may hold a secret. */
function describe({ eventName, sourcePath, enabled, trustStatus }: HookMetadata): string {
  const isTrusted = trustStatus === "trusted" || trustStatus === "managed";
  const state = !enabled ? "off" : isTrusted ? "on" : "not run until you review it in `codex-bridge cli`";
  return `${eventName}, from ${codeSpan(sourcePath)}: ${state}`;
}
