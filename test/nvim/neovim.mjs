// Drives a real Neovim, on a real terminal, with the plugin. The benchmark uses it too.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

export const hasNeovim = /^NVIM v(0\.(1[1-9]|[2-9]\d)|[1-9])/.test(
  spawnSync("nvim", ["--version"], { encoding: "utf8" }).stdout ?? "",
);

export const PLUGIN = resolve("editors/nvim");

/** `init` is Lua that runs in place of an init.lua. */
export async function startNeovim({ env, cwd, files = [], columns = 120, rows = 36, setup = "{}", init }) {
  const driver = [
    "--headless",
    "--clean",
    "-n",
    "-c",
    `lua dofile(${JSON.stringify(resolve("test/nvim/terminal.lua"))})`,
  ];
  const child = spawn("nvim", driver, { env, cwd, stdio: ["pipe", "pipe", "ignore"] });
  const exited = once(child, "close");
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let queue = Promise.resolve();
  const ask = (...request) => {
    const reply = queue.then(async () => {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { result, error } = JSON.parse((await replies.next()).value);
      if (error) throw new Error(error);
      return result;
    });
    queue = reply.catch(() => {});
    return reply;
  };
  const lua = init ?? `vim.opt.runtimepath:append(${JSON.stringify(PLUGIN)}) require("codex-bridge").setup(${setup})`;
  await ask("start", columns, rows, ["--clean", "-n", "--cmd", `lua ${lua}`, ...files]);
  return {
    type: (keys) => ask("type", keys),
    click: (row, column) => ask("click", row, column),
    screen: () => ask("screen"),
    lua: (code, ...args) => ask("lua", code, args),
    /** -1 while it runs. */
    exitCode: () => ask("exit_code"),
    isClosed: () => child.stdin.writableEnded,
    async close() {
      await ask("quit");
      child.stdin.end();
      await exited;
    },
  };
}
