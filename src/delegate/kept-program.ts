import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { type CommandLine, digest, programsFolder } from "./installation.js";

const KEPT_UNUSED_MS = 30 * 24 * 60 * 60_000;

/**
 * An upgrade deletes or replaces the plugin's program, while Codex keeps the servers of open sessions running. So a
 * server starts its workers from a copy of the version that it is itself.
 */
export async function keepProgram(self: CommandLine, codexHome: string): Promise<CommandLine> {
  const [node, script] = self;
  if (!script) return self;
  const folder = programsFolder(codexHome);
  const { size, mtimeMs } = await stat(script);
  const copy = join(folder, `${digest(`${script} ${size} ${mtimeMs}`)}.mjs`);
  if (!existsSync(copy)) {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const draft = join(folder, randomUUID());
    await copyFile(script, draft);
    await rename(draft, copy);
    await removeUnused(folder, copy);
  }
  await utimes(copy, new Date(), new Date());
  return [node, copy];
}

async function removeUnused(folder: string, kept: string): Promise<void> {
  for (const path of (await readdir(folder)).map((name) => join(folder, name))) {
    const usedAt = (await stat(path).catch(() => undefined))?.ctimeMs ?? Date.now();
    if (path !== kept && Date.now() - usedAt > KEPT_UNUSED_MS) await rm(path, { force: true });
  }
}
