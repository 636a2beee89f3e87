import { join } from "node:path";
import * as z from "zod";
import { acquireLease } from "../storage/lease.js";
import { type Format, readVersioned, writeVersioned } from "../storage/versioned-file.js";
import type { Repository } from "../workspace/repository.js";
import { dataFolder, digest } from "./installation.js";

const LOCK_WAIT_MS = 10_000;

const Settings = z.object({
  agent: z.string().optional(),
  reviewGate: z.boolean().default(false),
  /** By agent: one agent's model names mean nothing to another. */
  models: z
    .record(z.string(), z.object({ default: z.string().optional(), aliases: z.record(z.string(), z.string()) }))
    .default({}),
});
export type Settings = z.infer<typeof Settings>;

const FORMAT: Format<Settings> = { name: "delegate settings", version: 1, parse: (stored) => Settings.parse(stored) };

export async function readSettings(codexHome: string, repository: Repository): Promise<Settings> {
  return (await readVersioned(pathOf(codexHome, repository), FORMAT)) ?? Settings.parse({});
}

export async function changeSettings(
  codexHome: string,
  repository: Repository,
  change: (settings: Settings) => void,
): Promise<Settings> {
  const path = pathOf(codexHome, repository);
  await using lock = await acquireLease(`${path}.lock`, { waitMs: LOCK_WAIT_MS });
  if (!lock) throw new Error("Another session is changing these settings. Try again.");
  const settings = await readSettings(codexHome, repository);
  change(settings);
  await writeVersioned(path, FORMAT, settings);
  return settings;
}

/** The wanted model, or else the default one, with an alias replaced by what it stands for. */
export function resolveModel(settings: Settings, agent: string, wanted?: string): string | undefined {
  const { default: fallback, aliases = {} } = settings.models[agent] ?? {};
  const name = wanted ?? fallback;
  return Object.entries(aliases).find(([alias]) => alias === name?.toLowerCase())?.[1] ?? name;
}

function pathOf(codexHome: string, { key }: Repository): string {
  return join(dataFolder(codexHome), "settings", `${digest(key)}.json`);
}
