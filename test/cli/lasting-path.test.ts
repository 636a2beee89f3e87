import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createTestProfile } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { endsWithUpgrade, lastingPath } from "../../src/cli/setup/lasting-path.js";

test.skipIf(process.platform === "win32")("a snippet names Node by a link that upgrades keep", async () => {
  await using profile = await createTestProfile();
  const make = (folder, target?) => {
    const path = join(profile.root, folder, "node");
    mkdirSync(dirname(path), { recursive: true });
    target ? symlinkSync(target, path) : writeFileSync(path, "");
    return path;
  };
  const node = make("Cellar/node/22.1.0_1/bin");
  const unfit = [node, make("another-node"), make("fnm_multishells/4_5/bin", node), join(profile.root, "none/node")];
  const link = make("bin", node);
  const searchPath = (paths) => paths.map((path) => dirname(path)).join(delimiter);

  expect(lastingPath(node, searchPath([...unfit, link]))).toBe(link);
  expect(lastingPath(node, searchPath(unfit))).toBe(node);
  const system = make("usr/bin");
  expect(lastingPath(system, searchPath([make("elsewhere", system)]))).toBe(system);
});

test.each([
  ["/home/a/.nvm/versions/node/v22.1.0/bin/node", true],
  ["C:\\nvm\\v22.1.0\\node.exe", true],
  ["/snap/node/8412/bin/node", true],
  ["/opt/homebrew/opt/node@22/bin/node", false],
  ["/usr/bin/node", false],
])("whether %s ends with an upgrade", (path, ends) => {
  expect(endsWithUpgrade(path)).toBe(ends);
});
