// What snapshots cost in time, against `git status` on the same tree, and in space.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { bundleOptions } from "../../scripts/esbuild-options.mjs";

const SIZES = process.env.BENCH_FILES?.split(",").map(Number) ?? [5_000, 50_000];
const FILE_BYTES = 4000;
const FILES_IN_FOLDER = 25;
const TURNS = 100;
const FIRST_ROUNDS = 3;
const TARGETS = { ratio: 2, firstMegabytes: 10, turnsMegabytes: 5 };

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "undo-bench-")));
try {
  // The package does not export the engine.
  const outfile = join(scratch, "store.mjs");
  await build({ ...bundleOptions, entryPoints: ["src/undo/store.ts"], outfile });
  const { UndoStore } = await import(pathToFileURL(outfile));
  for (const files of SIZES) report(files, await measure(UndoStore, files));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

async function measure(UndoStore, files) {
  const root = join(scratch, `tree-${files}`);
  const env = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) => promisify(execFile)("git", args, { cwd: root, env });
  const pathOf = await createTree(root, files, git);

  const times = { status: [], first: [], begin: [], end: [] };
  let store;
  for (let round = 0; round < FIRST_ROUNDS; round++) {
    store = new UndoStore(join(scratch, `home-${files}-${round}`));
    // A turn would stop waiting after 3 s, which would hide how long this takes.
    const turn = await timed(times.first, async () => {
      await store.history("first").prepare(root);
      return store.history("first").begin(root);
    });
    const changes = await turn.end();
    if (changes) throw new Error(changes.problem ?? "A clean tree seemed to change.");
    await store.idle();
  }
  const firstBytes = await store.size();

  const history = store.history("turns");
  for (let number = 0; number < TURNS; number++) {
    const turn = await timed(times.begin, () => history.begin(root));
    writeFileSync(pathOf((number * 37) % files), textOf(files + number));
    const changes = await timed(times.end, () => turn.end());
    if (changes?.files.length !== 1) throw new Error(changes?.problem ?? "A turn's change was missed.");
    await store.idle();
    await timed(times.status, () => git("status", "--porcelain"));
  }
  return { times, firstBytes, turnsBytes: (await store.size()) - firstBytes };
}

async function createTree(root, files, git) {
  const folderOf = (number) => {
    const folder = Math.floor(number / FILES_IN_FOLDER);
    return join(root, `package-${Math.floor(folder / 40)}`, `module-${folder}`);
  };
  const pathOf = (number) => join(folderOf(number), `source-${number}.txt`);
  for (let number = 0; number < files; number++) {
    if (number % FILES_IN_FOLDER === 0) mkdirSync(folderOf(number), { recursive: true });
    writeFileSync(pathOf(number), textOf(number));
  }
  writeFileSync(join(root, ".gitignore"), "/build\n");
  mkdirSync(join(root, "build"));
  writeFileSync(join(root, "build", "output"), "");
  // Git reads the whole of any file that is as new as its index, which would slow `git status` unfairly.
  await sleep(2000);
  await git("init", "--quiet");
  // This puts the blobs in a pack, as a clone has them.
  await git("-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "add", "--all");
  await git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "Start");
  return pathOf;
}

function textOf(number) {
  return "".padEnd(FILE_BYTES, `line of file ${number}\n`);
}

async function timed(times, act) {
  const started = performance.now();
  const result = await act();
  times.push(performance.now() - started);
  return result;
}

function report(files, { times, firstBytes, turnsBytes }) {
  const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
  const verdict = (value, target) => `${value <= target ? "meets" : "MISSES"} ${target}`;
  const time = (values) => {
    const ratio = median(values) / median(times.status);
    return {
      ms: Math.round(median(values)),
      "× git status": Number(ratio.toFixed(2)),
      target: verdict(ratio, TARGETS.ratio),
    };
  };
  const space = (bytes, target) => ({ MB: Number((bytes / 1e6).toFixed(1)), target: verdict(bytes / 1e6, target) });
  console.log(`${files} files, ${(files * FILE_BYTES) / 1e6} MB. Times are medians, taken in turns.`);
  console.table({
    "git status": { ms: Math.round(median(times.status)) },
    "snapshot before a turn": time(times.begin),
    "snapshot after a turn, with its record": time(times.end),
    "first snapshot of a work tree": time(times.first),
    "store after the first snapshot": space(firstBytes, TARGETS.firstMegabytes),
    [`added by ${TURNS} turns`]: space(turnsBytes, TARGETS.turnsMegabytes),
  });
}
