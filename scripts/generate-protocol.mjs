// Regenerates src/codex/generated/ and the coverage page from the pinned Codex. With --check, fails on drift instead.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { readProtocol } from "./protocol/read.mjs";
import { renderCoverage, renderMethods, renderTypes } from "./protocol/render.mjs";

const protocol = readProtocol();
const files = {
  "src/codex/generated/protocol.ts": renderTypes(protocol),
  "src/codex/generated/methods.ts": renderMethods(protocol),
  "docs/protocol-coverage.md": formatMarkdown(renderCoverage(protocol)),
};

for (const [path, text] of Object.entries(files)) {
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} differs from what Codex ${protocol.version} generates. Run: npm run generate`);
    process.exitCode = 1;
  }
}

/** The linter checks the page too, so it must be written as the linter would. */
function formatMarkdown(input) {
  const args = ["node_modules/@biomejs/biome/bin/biome", "format", "--stdin-file-path=docs/protocol-coverage.md"];
  return execFileSync(process.execPath, args, { input, encoding: "utf8" });
}
