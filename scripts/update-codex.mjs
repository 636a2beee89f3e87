// Moves the pinned Codex, regenerates its types, and reports what changed: npm run update-codex VERSION|latest
import { execFileSync, execSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";
import { describeChanges, describeTypeChanges, missingPlatforms } from "./protocol/changes.mjs";

const [wanted, ...rest] = process.argv.slice(2);
if (!/^(latest|\d+\.\d+\.\d+(-[a-z0-9.]+)?)$/.test(wanted ?? "") || rest.length > 0) {
  console.error("Name one exact Codex version, or latest: npm run update-codex 0.178.0");
  process.exit(1);
}

const COVERAGE = "docs/protocol-coverage.md";
const TYPES = "src/codex/generated/protocol.ts";
const current = (path) => readFileSync(path, "utf8");
// From the last commit, so that a second run, after a correction to the generator, gives the whole report again.
const committed = (path) => execFileSync("git", ["show", `HEAD:${path}`], { encoding: "utf8", maxBuffer: Infinity });
const pinIn = (read) => JSON.parse(read("package.json")).dependencies["@openai/codex"];

try {
  // Through a shell, since npm is a .cmd file on Windows. Its `prepare` would compile against the old types.
  execSync(`npm install --save-exact --ignore-scripts --no-audit --no-fund --loglevel=error @openai/codex@${wanted}`, {
    stdio: "inherit",
  });
  const missing = missingPlatforms(JSON.parse(current("package-lock.json")));
  if (missing.length > 0) {
    console.error(`The registry does not have this release of: ${missing.join(", ")}.`);
    throw new Error("The lock file is incomplete.");
  }
  execFileSync(process.execPath, ["scripts/generate-protocol.mjs"], { stdio: "inherit" });
} catch {
  console.error(`\nThe move to Codex ${wanted} is not complete. Correct the failure above, and run this again.`);
  process.exit(1);
}

const { code } = transformSync(current("src/acp/extensions/methods.ts"), { loader: "ts" });
const { classOf } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
const [earlier, version] = [pinIn(committed), pinIn(current)];
const report = [
  `Codex is pinned to ${version}.`,
  describeChanges(committed(COVERAGE), current(COVERAGE), classOf),
  describeTypeChanges(committed(TYPES), current(TYPES)),
  ...(earlier === version ? [] : [mentionsOf(earlier)]),
  "Next: npm run typecheck && npm test. CONTRIBUTING.md says what to do about each list.",
];
console.log(`\n${report.join("\n\n")}`);

function mentionsOf(release) {
  const args = ["grep", "--line-number", "--only-matching", "--fixed-strings", release, "--", ":!**/fixtures/**"];
  const places = spawnSync("git", args, { encoding: "utf8" }).stdout.match(/^.*:\d+(?=:)/gm) ?? [];
  return [`Still naming ${release}: ${places.length}`, ...places.map((place) => `  ${place}`)].join("\n");
}
