// Redraws the README's picture of Zed: npm run zed -- scripts/zed-picture.mjs
import { FIX, SHOP } from "../test/editors/support/shop.mjs";

const SETTINGS = { buffer_font_size: 13, git: { inline_blame: { enabled: false } } };

export default async ({ openZed, run, say }) => {
  const zed = await openZed({ files: SHOP, open: "cart.js", settings: SETTINGS, height: 730 });
  const finding = "`0.1 * 3` is not exact in floating point, so I will round [the total](cart.js:6) to cents.";
  zed.model.script(
    run("grep -rn total ."),
    run("cat test.js"),
    run("cat cart.js"),
    say(finding, { commentary: true }),
    FIX,
  );
  await zed.act("toggleFiles");
  await zed.click("to include context");
  await zed.send("Why does the cart test fail? Fix it.");
  zed.restoreKeys();
  for (const text of ["Allow once", "Edit cart.js", "floating point", "Math.round", "Awaiting Confirmation"])
    await zed.see(text);
  if (zed.frames.updates().some(({ _meta }) => _meta?.terminal_info)) {
    throw new Error("A terminal's card would show the project's path. Script only commands that are shown as rows.");
  }
  await zed.screenshot("docs/images/zed.png");
};
