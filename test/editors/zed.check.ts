import { existsSync } from "node:fs";
import { join } from "node:path";
import { hang, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { FIX, PUBLISH, RUN_TEST, SHOP } from "./support/shop.mjs";
import { openZed } from "./support/zed.mjs";

test("Zed: a failing test, an approved edit, a refusal, a stop, a reopening and an undo", async () => {
  await using zed = await openZed({ files: SHOP, open: "cart.js" });
  const { frames, model } = zed;

  model.script(RUN_TEST, FIX, say("Totals are rounded now."));
  const fixing = await zed.send("Repair the rounding");
  await zed.see("Failed: expected");
  await zed.see("Edit cart.js");
  expect(zed.read("cart.js")).toBe(SHOP["cart.js"]);
  await zed.answer("Allow once");
  expect((await fixing.ended()).result.stopReason).toBe("end_turn");
  expect(zed.read("cart.js")).toContain("Math.round");
  await zed.see("Totals are rounded now");

  model.script(PUBLISH, say("Nothing was published."));
  const publishing = await zed.send("Publish it");
  await zed.see("runs outside the sandbox");
  await zed.answer("let Codex go on");
  expect((await publishing.ended()).result.stopReason).toBe("end_turn");
  expect(existsSync(join(zed.cwd, "published"))).toBe(false);
  await zed.see("Nothing was published");

  model.script(run("sleep 600"), hang());
  const waiting = await zed.send("Wait a while");
  await zed.see("sleep 600");
  await zed.stop();
  expect((await waiting.ended()).result.stopReason).toBe("cancelled");

  const { result } = await zed.reopen("Repair the rounding");
  expect(result).toBeDefined();
  await zed.see("Nothing was published");
  model.reset();
  model.script(say("Still here."));
  await zed.prompt("Are you there");
  await zed.see("Still here");
  // Zed sends no slash command that it has not been told of.
  const undoing = await zed.send("/undo");
  await zed.see("Leave the files as they are");
  await zed.act("allow");
  expect((await undoing.ended()).result.stopReason).toBe("end_turn");
  expect(zed.read("cart.js")).toBe(SHOP["cart.js"]);
  expect(model.requests.at(-1).userTexts).toContain("Repair the rounding");
  expect(frames.of("session/prompt").at(-1).params.sessionId).toBe(fixing.request.params.sessionId);
});
