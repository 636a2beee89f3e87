import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect } from "vitest";
import { createTestProfile, say } from "../../src/testing/index.js";
import { startNeovim } from "./neovim.mjs";

/** `describe`, for a suite that needs Neovim. */
export const withNeovim = Object.assign((name, suite) => describe(name, { tags: ["nvim"] }, suite), {
  each: (cases) => (name, suite) => describe.each(cases)(name, { tags: ["nvim"] }, suite),
});

export const CART = `local M = {}

function M.total(items)
  local sum = 0
  return sum
end

return M
`;

/** One profile for the suite, and a fresh workspace for each test. */
export function useNeovim(profileOptions = {}) {
  const open = [];
  const session = {
    path: (name) => join(session.root, name),
    disk: (name) => readFileSync(session.path(name), "utf8"),
    put(name, content) {
      mkdirSync(dirname(session.path(name)), { recursive: true });
      writeFileSync(session.path(name), content);
    },
    outputs: () => session.model.requests.at(-1).toolOutputs,
    sent: () => session.model.requests.at(-1).userTexts.at(-1),
    async start(options = {}) {
      const env = { ...session.profile.env, LANG: "C.UTF-8" };
      const nvim = await startNeovim({ env, cwd: session.root, files: ["cart.lua"], ...options });
      open.push(nvim);
      let chats = 0;
      const poll = (read) => expect.poll(read, { timeout: 20_000 });
      const withScreen = async (error) => {
        error.message += `\n${await nvim.screen()}`;
        error.stack = `${error.message}\n${error.stack}`;
        throw error;
      };
      return Object.assign(nvim, {
        sees: (text) => poll(nvim.screen).toMatch(text).catch(withScreen),
        seesNo: (text) => poll(nvim.screen).not.toMatch(text).catch(withScreen),
        /** Waits for the value of a Lua expression. */
        has: (expression, value) =>
          poll(() => nvim.lua(`return ${expression}`))
            .toEqual(value)
            .catch(withScreen),
        text: (name = "cart.lua") =>
          nvim.lua('return table.concat(vim.fn.getbufline(..., 1, "$"), "\\n") .. "\\n"', name),
        async clickOn(text) {
          const rows = (await nvim.screen()).split("\n");
          const row = rows.findIndex((line) => line.includes(text));
          await nvim.click(row, rows[row].indexOf(text));
        },
        /** Runs one conversation turn without leaving the current window. */
        async chat(prompt, ...steps) {
          const answer = `Answer ${++chats} to ${prompt.slice(0, 8)}`;
          session.model.script(...steps, say(answer));
          await nvim.type(`<Cmd>Codex prompt ${prompt}<CR>`);
          await nvim.sees(new RegExp(`${answer}.*\\n.*\\n.*Worked for`));
        },
      });
    },
  };
  beforeAll(async () => {
    session.profile = await createTestProfile(profileOptions);
    session.model = session.profile.model;
  });
  beforeEach(() => {
    session.model.reset();
    session.root = mkdtempSync(join(session.profile.workspace, "w é-"));
    session.put("cart.lua", CART);
  });
  afterEach(async () => {
    for (const nvim of open.splice(0).filter(({ isClosed }) => !isClosed())) {
      const messages = await nvim.lua('return vim.fn.execute("messages")').catch(() => "");
      await nvim.close();
      expect(messages).not.toMatch(/traceback|E\d+:/);
    }
  });
  afterAll(() => session.profile.close());
  return session;
}
