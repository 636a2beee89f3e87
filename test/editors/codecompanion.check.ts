import { existsSync } from "node:fs";
import { join } from "node:path";
import { say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { FIX, FIX_AND_DELETE, PUBLISH, SHOP } from "./support/shop.mjs";
import { checkouts, openNeovim } from "./support/terminal.mjs";

const plugins = checkouts("codecompanion.nvim", "plenary.nvim");

describe.skipIf(!plugins)("CodeCompanion", () => {
  async function openChat(options = {}) {
    const nvim = await openNeovim("codecompanion", plugins, { files: SHOP, ...options });
    await nvim.see("function total");
    await nvim.type(":CodeCompanionChat\r");
    // A prompt that is sent while it connects starts a second session.
    const opened = await nvim.frames.responseTo(await nvim.frames.next("session/new"));
    const send = async (text) => {
      await nvim.type(`Go${text}`);
      await nvim.press("C-s");
      const request = await nvim.frames.next("session/prompt");
      return () => nvim.frames.responseTo(request);
    };
    return { ...nvim, opened, send };
  }

  test("an approval shows all that it will do, and Reject lets the turn go on", async () => {
    await using chat = await openChat();
    chat.model.script(FIX_AND_DELETE, PUBLISH, FIX, say("Totals are rounded now."));
    const ended = await chat.send("Repair #{buffer}");
    const first = await chat.see("Please select");
    for (const text of ["Edit cart.js; Delete test.js", "+  return Math.round(sum);", "-import { total }"]) {
      expect(first).toContain(text);
    }
    expect(first.match(/ - Reject/g)).toHaveLength(1);
    await chat.press("Escape");
    await chat.type("g3");

    const second = (await chat.see("It runs outside the sandbox")).split("touch published").at(-1);
    expect(second).toContain("Publishing needs the network");
    expect(second).not.toContain("Always");
    await chat.type("g3G");
    await chat.see("Proposed edits for");
    await chat.type("g2");
    expect((await ended()).result.stopReason).toBe("end_turn");
    expect(chat.read("cart.js")).toContain("Math.round(sum * 100)");
    expect(["test.js", "published"].map((name) => existsSync(join(chat.cwd, name)))).toEqual([true, false]);
    expect(chat.frames.updates().find(({ sessionUpdate }) => sessionUpdate === "session_info_update").title).toMatch(
      /^Repair/,
    );

    await chat.see("takes it back");
    await chat.frames.until(async () => /takes it back.*## Me/s.test(await chat.screen()));
    await chat.press("Escape");
    await chat.send("\\diff ");
    await chat.frames.until(async () =>
      /Changes of the turn.*- +return sum;.*\+ +return Math/s.test(await chat.screen()),
    );
  });

  test("--editor-files is refused, with the reason on the screen", async () => {
    await using chat = await openChat({ args: ["--editor-files"] });
    expect(chat.opened.error.message).toContain("unsaved text would be lost");
    await chat.see("--editor-files cannot be used");
  });
});
