/** Only the system's own shells are left out: the model can name any program as its shell. */
const SHELL_WRAPPER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c /;
const WORD_PART = /'([^']*)'|"((?:[^"\\]+|\\.)*)"|\\(.)|([^\s'"\\]+)/gsy;

/** The command as the model wrote it, without the `/bin/bash -lc '…'` that Codex puts around it. */
export function unwrapCommand(command: string): string {
  const wrapper = SHELL_WRAPPER.exec(command)?.[0];
  if (!wrapper) return command;
  let script = "";
  let consumed = wrapper.length;
  for (const [part, single, double, escaped, bare] of command.slice(consumed).matchAll(WORD_PART)) {
    script += single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? bare;
    consumed += part.length;
  }
  return consumed === command.length ? script : command;
}
