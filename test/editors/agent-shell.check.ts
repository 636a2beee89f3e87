import { say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { FIX, PUBLISH, SHOP } from "./support/shop.mjs";
import { checkouts, openEmacs } from "./support/terminal.mjs";

const packages = checkouts("agent-shell", "acp.el", "shell-maker");

describe.skipIf(!packages)("agent-shell", () => {
  test("an approved edit, and a refusal that says that it stops the turn", async () => {
    await using emacs = await openEmacs("agent-shell", packages, { files: SHOP });
    const { frames } = emacs;
    emacs.model.script(FIX, PUBLISH, say("Never said."));
    await emacs.see("*scratch*");
    await emacs.press("M-x");
    await emacs.type("agent-shell-openai-start-codex\r");
    await emacs.see("Start shell");
    await emacs.press("Enter");
    await emacs.see("Available /commands");
    await emacs.type("fix @cart.js rounding\r");
    const prompt = await frames.next("session/prompt");

    await emacs.see("Allow once (y)");
    await emacs.type("y");
    const screen = await emacs.see("It runs outside the sandbox");
    expect(emacs.read("cart.js")).toContain("Math.round");
    expect(screen).toContain("Publishing needs the network");
    expect(await emacs.see("Refuse, and stop")).not.toContain("go on");
    await emacs.press("C-c", "C-c");
    expect((await frames.responseTo(prompt)).result.stopReason).toBe("cancelled");
    const { title } = frames.updates().find(({ sessionUpdate }) => sessionUpdate === "session_info_update");
    expect(title).toBe("fix @cart.js rounding");
  });
});
