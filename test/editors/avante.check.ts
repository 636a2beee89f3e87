import { say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { FIX, FIX_AND_DELETE, PUBLISH, SHOP } from "./support/shop.mjs";
import { checkouts, openNeovim } from "./support/terminal.mjs";

const plugins = checkouts("avante.nvim", "nui.nvim", "plenary.nvim");

describe.skipIf(!plugins)("avante", () => {
  test("with the snippet as it is, it asks, and each button does what it says", async () => {
    await using nvim = await openNeovim("avante", plugins, { files: SHOP });
    const choose = async (shown, label) => {
      const request = await nvim.frames.next("session/request_permission");
      await nvim.see(shown);
      expect(await nvim.see(label)).not.toMatch(/Always|and stop|this session/);
      // From the code's window to the answer's, and there to the row of buttons, where Tab moves between them.
      await nvim.press("Escape");
      await nvim.type(":2wincmd w\rG?Allow once\r");
      await nvim.press(...(label === "Allow once" ? [] : ["Tab"]), "Enter");
      return (await nvim.frames.responseTo(request)).result.outcome.optionId;
    };
    nvim.model.script(FIX_AND_DELETE, PUBLISH, FIX, say("Totals are rounded now."));
    await nvim.see("function total");
    await nvim.type(":AvanteAsk Repair the rounding\r");

    expect(await choose("Edit cart.js; Delete test.js", "let Codex go on")).toBe("decline");
    expect(await choose("It runs outside the sandbox", "let Codex go on")).toBe("decline");
    expect(nvim.read("cart.js")).toBe(SHOP["cart.js"]);
    expect(await choose("sum * 100", "Allow once")).toBe("allow_once");
    await nvim.see("Totals are rounded now");
    expect(nvim.read("cart.js")).toContain("Math.round(sum * 100)");
    const { title } = nvim.frames.updates().find(({ sessionUpdate }) => sessionUpdate === "session_info_update");
    expect(title).toBe("Repair the rounding");
  });

  // Opening the sidebar with a prompt starts two agents, and avante may then pair one with the other's session.
  test("a second prompt is answered, and no row is left running", async () => {
    await using nvim = await openNeovim("avante", plugins, {
      files: SHOP,
      config: { sandbox_mode: "workspace-write" },
    });
    nvim.model.script(FIX, say("Totals are rounded now."), say("Nothing else."));
    await nvim.see("function total");
    await nvim.type(":AvanteAsk Repair the rounding\r");
    await nvim.frames.responseTo(await nvim.frames.next("session/prompt"));
    await nvim.see("takes it back");
    await nvim.press("Escape");
    await nvim.type(":AvanteAsk What else\r");
    expect(await nvim.see("Nothing else.")).toMatch(/takes it back\s+succeeded/);
    expect(nvim.model.requests.at(-1).userTexts.join()).toMatch(/Repair the rounding.*What else/s);
  });
});
