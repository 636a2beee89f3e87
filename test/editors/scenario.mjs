// Runs a file of your own against the real Zed: npm run zed -- FILE [ARGUMENT...]. CONTRIBUTING.md has an example.
import { pathToFileURL } from "node:url";
import * as testing from "codex-bridge/testing";
import { openZed } from "./support/zed.mjs";

const [file, ...args] = process.argv.slice(2);
if (!file) throw new Error("Name the scenario's file: npm run zed -- FILE");
const { default: scenario } = await import(pathToFileURL(file));

const opened = [];
try {
  await scenario({
    ...testing,
    args,
    async openZed(options) {
      opened.push(await openZed(options));
      return opened.at(-1);
    },
  });
} finally {
  for (const zed of opened) await zed.close();
}
