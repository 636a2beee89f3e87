// Builds a clone for use as a Neovim plugin, and leaves only dist/ and Codex. `npm ci` would leave the test tools too,
// which take several times the room.
import { execSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const STAGE = ".cache/build-for-neovim";
const QUIETLY = "--ignore-scripts --no-audit --no-fund --global=false --location=project --prefix=.";
const run = (command, cwd) => execSync(command, { cwd, stdio: "inherit" });

/** The development packages that the program or its bundling imports. */
function neededPackages({ devDependencies }) {
  const files = ["src", "scripts/bundles"].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  const code = files
    .filter((file) => /\.(ts|mjs)$/.test(file))
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
  const isImported = (name) => code.includes(`"${name}"`) || code.includes(`"${name}/`);
  return Object.fromEntries(Object.entries(devDependencies).filter(([name]) => isImported(name)));
}

if (existsSync("node_modules/vitest")) {
  // Someone works in this checkout, and needs the tools.
  run("node scripts/build.mjs");
} else {
  // The clone itself stays untouched meanwhile: a plugin manager will not update one whose files have changed.
  rmSync(STAGE, { recursive: true, force: true });
  for (const name of ["src", "scripts", "plugin", "package-lock.json", "tsconfig.json", ".npmrc"]) {
    cpSync(name, join(STAGE, name), { recursive: true });
  }
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  writeFileSync(
    join(STAGE, "package.json"),
    JSON.stringify({ ...manifest, devDependencies: neededPackages(manifest) }),
  );
  try {
    run(`npm install --include=dev ${QUIETLY}`, STAGE);
    run("node scripts/build.mjs", STAGE);
    run(`npm prune --omit=dev ${QUIETLY}`, STAGE);
    for (const name of ["dist", "node_modules"]) {
      rmSync(name, { recursive: true, force: true });
      renameSync(join(STAGE, name), name);
    }
  } finally {
    rmSync(STAGE, { recursive: true, force: true });
  }
}
