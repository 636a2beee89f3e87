import { execFile } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { createProject } from "./project.mjs";
import { until } from "./until.mjs";

/** The folder of each named repository in EDITOR_CHECKOUTS, or `undefined` if that is not set or lacks the first. */
export function checkouts(...names) {
  const parent = process.env.EDITOR_CHECKOUTS;
  if (!parent) return undefined;
  if (!existsSync(parent)) throw new Error(`EDITOR_CHECKOUTS names ${parent}, which does not exist.`);
  const folders = names.map((name) => resolve(parent, name));
  if (!existsSync(folders[0])) return undefined;
  const missing = folders.find((folder) => !existsSync(folder));
  if (missing) throw new Error(`${names[0]} also needs a checkout in ${missing}.`);
  return folders;
}

/** Neovim with these plugins, and an editor's snippet as its configuration. */
export function openNeovim(editor, plugins, options) {
  return openInTerminal(editor, options, ({ profile, snippet }) => {
    const init = join(profile.root, "init.lua");
    const paths = plugins.map((folder) => `vim.opt.runtimepath:append(${JSON.stringify(folder)})`);
    writeFileSync(init, [...paths, "vim.o.shortmess = 'aoOtTWIcCF'", snippet].join("\n"));
    return ["nvim", "-n", "-i", "NONE", "-u", init, "cart.js"];
  });
}

export function openEmacs(editor, packages, options) {
  return openInTerminal(editor, options, ({ profile, snippet }) => {
    const init = join(profile.root, "init.el");
    writeFileSync(init, `(require '${editor})\n${snippet}`);
    return ["emacs", "-nw", "-Q", ...packages.flatMap((folder) => ["-L", folder]), "-l", init];
  });
}

/** An editor in tmux, on a new project whose fields it also has. */
async function openInTerminal(editor, options, commandFor) {
  const project = await createProject(editor, options);
  const socket = join(project.profile.root, "tmux");
  const terminal = await openTerminal(commandFor(project), { socket, cwd: project.cwd, env: project.env });
  return {
    ...project,
    ...terminal,
    async [Symbol.asyncDispose]() {
      await terminal.close();
      await project.profile.close();
    },
  };
}

/** A command in a tmux of its own. */
export async function openTerminal(command, { socket, cwd, env: given, columns = 200, rows = 70 }) {
  const env = { ...given, LANG: "C.UTF-8", LC_ALL: "C.UTF-8", TMUX: undefined };
  const server = ["-u", "-f", "/dev/null", "-S", socket];
  const tmux = async (...args) => (await promisify(execFile)("tmux", [...server, ...args], { env })).stdout;
  await tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", cwd, ...command);

  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    type: (text) => tmux("send-keys", "-l", "--", text),
    /** Keys by tmux's names, such as `Enter` or `C-s`. */
    press: (...keys) => tmux("send-keys", ...keys),
    /** Waits until the screen has the text, and gives the screen. */
    see(text) {
      const shown = async () => [await screen()].find((whole) => whole.includes(text));
      return until(shown, async () => `"${text}" on this screen:\n${await screen()}`, 200);
    },
    close: () => tmux("kill-server"),
  };
}
