import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { bundleOptions } from "../../scripts/esbuild-options.mjs";

const FILES = 50_000;
const ROUNDS = 11;
const TARGET = 3;
const RIPGREP_FLAGS = ["--no-config", "--hidden", "--glob=!.git"];

/** The package exports no tool by itself, and a turn around each call would only blur the figures. */
const PARTS = `export { bundledRipgrepPath } from "./src/codex/binary.ts";
export { Buffers } from "./src/editor/buffers.ts";
export { conversationTools } from "./src/editor/conversation/tools.ts";
export { Workspace } from "./src/workspace/workspace.ts";`;

export async function measureFileTools() {
  const outfile = resolve(".cache/bench/editor-tools.mjs");
  await build({ ...bundleOptions, stdin: { contents: PARTS, resolveDir: "." }, outfile });
  const root = mkdtempSync(join(tmpdir(), "editor-bench-"));
  try {
    generateTree(root);
    await compare(root, await import(pathToFileURL(outfile)));
  } finally {
    rmSync(root, { recursive: true });
  }
}

function generateTree(root) {
  execFileSync("git", ["init", "--quiet", root]);
  writeFileSync(join(root, ".gitignore"), "*.log\n");
  for (let file = 1; file < FILES; file++) {
    const folder = join(root, `package-${file % 50}`, `module-${file % 1000}`);
    mkdirSync(folder, { recursive: true });
    const lines = Array.from({ length: 30 }, (_, line) => `export const value${line} = compute(${file}, ${line});\n`);
    writeFileSync(join(folder, `file-${file}.ts`), lines.join("") + (file % 500 === 1 ? "// a rare remark\n" : ""));
  }
}

async function compare(root, { bundledRipgrepPath, Buffers, conversationTools, Workspace }) {
  const workspace = new Workspace(root, { codexHome: join(root, ".codex"), ripgrepPath: bundledRipgrepPath });
  const host = { snapshot: async () => undefined, unsavedPaths: async () => [] };
  const tools = conversationTools({ workspace, host, buffers: new Buffers(workspace, host), options: {} }, () => {});
  const use = (name, input) =>
    tools.find((tool) => tool.name === name).handler(input, { signal: new AbortController().signal });
  const ripgrep = async (...args) => {
    const options = { cwd: root, maxBuffer: 2 ** 28 };
    const { stdout } = await promisify(execFile)(bundledRipgrepPath(), [...RIPGREP_FLAGS, ...args, "."], options);
    return stdout.split("\n").length - 1;
  };
  const listAll = async () => {
    let count = 0;
    for (let offset = 0; offset !== null; ) {
      const page = await use("list_files", { offset });
      [count, offset] = [count + page.files.length, page.next_offset];
    }
    return count;
  };
  const search = async (query) => (await use("search_files", { query })).matches.length;
  const jobs = {
    "list every page": [listAll, () => ripgrep("--files"), FILES],
    "search, 100 matches": [() => search("rare remark"), () => ripgrep("-nF", "rare remark"), 100],
    // Ripgrep is spared all but one line of each file, as the tool stops at 200.
    "search, in every file": [() => search("value29"), () => ripgrep("-nF", "--max-count=1", "value29"), 200],
  };

  const rows = {};
  for (const [name, [ours, bare, expected]] of Object.entries(jobs)) {
    if ((await ours()) !== expected || (await bare()) < expected) throw new Error(`"${name}" gave a wrong count.`);
    const times = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      for (const side of round % 2 ? [0, 1] : [1, 0]) {
        const start = performance.now();
        await [ours, bare][side]();
        times[side].push(performance.now() - start);
      }
    }
    const [tool, rg] = times.map((values) => values.sort((a, b) => a - b)[ROUNDS >> 1]);
    rows[name] = {
      "tool ms": Math.round(tool),
      "rg ms": Math.round(rg),
      ratio: Number((tool / rg).toFixed(2)),
      met: tool / rg <= TARGET,
    };
  }
  console.log(`${FILES} files, median of ${ROUNDS}. Target: at most ${TARGET}× ripgrep.`);
  console.table(rows);
}
