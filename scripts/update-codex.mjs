// Moves the pinned Codex, regenerates its types, and reports how its methods changed: npm run update-codex VERSION
import { execFileSync, execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";
import { describeChanges } from "./protocol/changes.mjs";

const [version, ...rest] = process.argv.slice(2);
if (!/^\d+\.\d+\.\d+(-[a-z0-9.]+)?$/.test(version ?? "") || rest.length > 0) {
  console.error("Name one exact Codex version: npm run update-codex 0.178.0");
  process.exit(1);
}

const COVERAGE = "docs/protocol-coverage.md";
// From the last commit, so that a second run, after a correction to the generator, gives the whole report again.
const before = execFileSync("git", ["show", `HEAD:${COVERAGE}`], { encoding: "utf8" });
try {
  // Through a shell, since npm is a .cmd file on Windows. Its `prepare` would compile against the old types.
  execSync(`npm install --save-exact --ignore-scripts --no-audit --no-fund @openai/codex@${version}`, {
    stdio: "inherit",
  });
  execFileSync(process.execPath, ["scripts/generate-protocol.mjs"], { stdio: "inherit" });
} catch {
  console.error(`\nThe move to Codex ${version} is not complete. Correct the failure above, and run this again.`);
  process.exit(1);
}

const { code } = transformSync(readFileSync("src/acp/extensions/methods.ts", "utf8"), { loader: "ts" });
const { classOf } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
console.log(`\nCodex is pinned to ${version}.\n\n${describeChanges(before, readFileSync(COVERAGE, "utf8"), classOf)}`);
console.log("\nNext: npm run typecheck && npm test. CONTRIBUTING.md says what to do about each list.");
