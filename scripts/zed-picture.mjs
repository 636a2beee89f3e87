// Redraws the README's picture of Zed: npm run zed -- scripts/zed-picture.mjs
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FIX, RUN_TEST, SHOP } from "../test/editors/support/shop.mjs";

export default async ({ openZed, run, say }) => {
  const parent = mkdtempSync(join(tmpdir(), "demo-"));
  try {
    const settings = { buffer_font_size: 13 };
    const zed = await openZed({ files: SHOP, open: "cart.js", folder: join(parent, "shop"), settings, height: 860 });
    const remark = say("`0.1 * 3` is not exact in floating point, so I will round to cents.", { commentary: true });
    zed.model.script(RUN_TEST, run("cat cart.js"), remark, FIX);
    await zed.act("toggleFiles");
    await zed.click("to include context");
    await zed.send("Why does the cart test fail? Fix it.");
    for (const text of ["Allow once", "Edit cart.js", "floating point"]) await zed.see(text);
    await zed.screenshot("docs/images/zed.png");
  } finally {
    rmSync(parent, { recursive: true });
  }
};
