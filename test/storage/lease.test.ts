import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bundleOptions } from "../../scripts/esbuild-options.mjs";
import { acquireLease, isLeaseHeld } from "../../src/storage/lease.js";

let root;
beforeAll(async () => {
  root = mkdtempSync(join(tmpdir(), "lease é "));
  await build({ ...bundleOptions, entryPoints: ["src/storage/lease.ts"], outfile: join(root, "lease.mjs") });
});
afterAll(() => rmSync(root, { recursive: true }));

function inAnotherProcess(code) {
  const program = `import { acquireLease } from "./lease.mjs"; import fs from "node:fs"; ${code}`;
  return spawn(process.execPath, ["--input-type=module", "-e", program], { cwd: root, stdio: ["pipe", "pipe", 2] });
}

test("one holder at a time, privately, leaving nothing behind", async () => {
  const path = join(root, "new", "a");
  const leases = (await Promise.all(Array.from({ length: 20 }, () => acquireLease(path)))).filter(Boolean);
  expect(leases).toHaveLength(1);
  expect(await isLeaseHeld(path)).toBe(true);
  expect(statSync(path).mode & 0o777).toBe(0o700);
  await leases[0].release();
  expect(readdirSync(join(root, "new"))).toEqual([]);
});

test("a second release leaves the next holder alone", async () => {
  const path = join(root, "b");
  const first = await acquireLease(path);
  const waiting = acquireLease(path, { waitMs: 60_000 });
  await first.release();
  await using _second = await waiting;
  await first.release();
  expect(await acquireLease(path, { waitMs: 30 })).toBeUndefined();
});

test("a killed holder frees it", async () => {
  const path = join(root, "c");
  const holder = inAnotherProcess(`await acquireLease("c"); console.log("held"); process.stdin.resume();`);
  await once(holder.stdout, "data");
  expect(await acquireLease(path)).toBeUndefined();
  holder.kill("SIGKILL");
  await once(holder, "exit");
  expect(await isLeaseHeld(path)).toBe(false);
  expect(await acquireLease(path)).toBeDefined();
});

test("a process that was given a dead holder's id does not hold it", async () => {
  mkdirSync(join(root, "d"));
  writeFileSync(join(root, "d", `v1-${process.pid}-earlier-00`), "");
  expect(await acquireLease(join(root, "d"))).toBeDefined();
});

test("rivals never overlap, though each dies holding it", async () => {
  writeFileSync(join(root, "count"), "0");
  const rival = `for (let round = 1; ; round++) {
    const lease = await acquireLease("e", { waitMs: 80000 });
    const count = Number(await fs.promises.readFile("count", "utf8"));
    await fs.promises.writeFile("count", String(count + 1));
    if (round === 25) process.kill(process.pid, "SIGKILL");
    await lease.release();
  }`;
  await Promise.all(Array.from({ length: 6 }, () => once(inAnotherProcess(rival), "exit")));
  expect(readFileSync(join(root, "count"), "utf8")).toBe("150");
});

test("a path that cannot be a lock is an error that names it", async () => {
  writeFileSync(join(root, "file"), "");
  await expect(acquireLease(join(root, "file"))).rejects.toThrow(/Cannot take the lock at .*file: ENOTDIR/);
});
