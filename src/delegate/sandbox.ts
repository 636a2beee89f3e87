import { realpathSync } from "node:fs";
import { isAbsolute, parse, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { findRepository } from "../workspace/repository.js";
import type { CommandLine } from "./installation.js";

// Loose objects: a restriction that a later Codex adds must reach its sandbox unchanged.
const Entry = z.looseObject({
  access: z.enum(["read", "write", "deny"]),
  path: z.discriminatedUnion("type", [
    z.looseObject({ type: z.literal("path"), path: z.string() }),
    z.looseObject({ type: z.literal("glob_pattern"), pattern: z.string() }),
    z.looseObject({
      type: z.literal("special"),
      value: z.looseObject({ kind: z.string(), subpath: z.string().nullish() }),
    }),
  ]),
});
export type Entry = z.infer<typeof Entry>;

/** As in Codex, among entries for one path a denial wins, and then writing. */
export function byStrength(a: Pick<Entry, "access">, b: Pick<Entry, "access">): number {
  return Entry.shape.access.options.indexOf(a.access) - Entry.shape.access.options.indexOf(b.access);
}

export const SandboxState = z.looseObject({
  sandboxCwd: z.string().startsWith("file:"),
  permissionProfile: z.discriminatedUnion("type", [
    z.looseObject({ type: z.enum(["disabled", "external"]) }),
    z.looseObject({
      type: z.literal("managed"),
      network: z.enum(["restricted", "enabled"]),
      file_system: z.discriminatedUnion("type", [
        z.looseObject({ type: z.literal("unrestricted") }),
        z.looseObject({ type: z.literal("restricted"), entries: z.array(Entry) }),
      ]),
    }),
  ]),
});
export type SandboxState = z.infer<typeof SandboxState>;

/** What one Codex turn may do, and the Codex that can enforce it. */
export interface Permissions {
  codexPath: string;
  state: SandboxState;
}

export function cwdOf({ state }: Permissions): string {
  return fileURLToPath(state.sandboxCwd);
}

export function isSandboxed({ state }: Permissions): boolean {
  return state.permissionProfile.type === "managed";
}

export function hasNetwork({ state: { permissionProfile } }: Permissions): boolean {
  return permissionProfile.network !== "restricted";
}

export function entriesOf({ state: { permissionProfile: profile } }: Permissions): Entry[] {
  if (profile.type === "managed" && profile.file_system.type === "restricted") return profile.file_system.entries;
  return [{ path: { type: "special", value: { kind: "root" } }, access: "write" }];
}

export function writesAnywhere(permissions: Permissions): boolean {
  // Without TMPDIR its entry names no folder, and Codex calls the turn read-only.
  const isVoid = ({ path }: Entry) => path.type === "special" && path.value.kind === "tmpdir" && !process.env.TMPDIR;
  return entriesOf(permissions).some((entry) => entry.access === "write" && !isVoid(entry));
}

/** How far each of Codex's sandbox modes lets a turn write. */
export const REACH = { "read-only": 0, "workspace-write": 1, "danger-full-access": 2, "external-sandbox": 2 };

/** What Codex keeps read-only in a writable workspace. */
const GUARDED_FOLDERS = [".git", ".agents", ".codex", ".aws"];

export function reachOf(permissions: Permissions): number {
  if (!writesAnywhere(permissions)) return REACH["read-only"];
  const entries = entriesOf(permissions);
  const hasRoot = entries.some(({ path }) => path.type === "special" && path.value.kind === "root");
  return REACH[hasRoot && entries.every(({ access }) => access === "write") ? "danger-full-access" : "workspace-write"];
}

export function readOnly(permissions: Permissions): Permissions {
  const lowered = (entry: Entry): Entry => (entry.access === "write" ? { ...entry, access: "read" } : entry);
  return managed(permissions, entriesOf(permissions).map(lowered), hasNetwork(permissions));
}

/** No more than a sandbox mode allows. Of workspace-write, only what every such turn has: its working directory. */
export function narrowedTo(permissions: Permissions, reach: number): Permissions {
  if (reachOf(permissions) <= reach) return permissions;
  const reading = managed(permissions, entriesOf(readOnly(permissions)), false);
  if (reach === REACH["read-only"]) return reading;
  const cwd = cwdOf(permissions);
  const guarded = GUARDED_FOLDERS.map((name) => resolve(cwd, name));
  const gitDir = findRepository(withoutLinks(cwd))?.commonDir;
  return withAccess(withAccess(reading, "write", [cwd]), "read", gitDir ? [...guarded, gitDir] : guarded);
}

export function withAccess(permissions: Permissions, access: Entry["access"], paths: string[]): Permissions {
  // The sandbox does not start with an entry that leads through a link.
  const added = paths.map((path): Entry => ({ path: { type: "path", path: withoutLinks(path) }, access }));
  return managed(permissions, [...entriesOf(permissions), ...added], hasNetwork(permissions));
}

export function withNetwork(permissions: Permissions): Permissions {
  return managed(permissions, entriesOf(permissions), true);
}

/** The command, as Codex's sandbox runs it. It starts in the turn's working directory. */
export function sandboxedCommand({ codexPath, state }: Permissions, command: CommandLine): CommandLine {
  // The helper that the state names is in a temporary folder of the calling Codex, which a job may outlive.
  const lasting = { ...state, codexLinuxSandboxExe: null };
  return [codexPath, "sandbox", "--sandbox-state-json", JSON.stringify(lasting), "--", ...command];
}

/** What the closest entry says about a path. This serves early refusals; the sandbox has the last word. */
export function accessTo(permissions: Permissions, path: string): Entry["access"] | undefined {
  const target = withoutLinks(path);
  const covering = entriesOf(permissions).flatMap((entry) => {
    const named = folderOf(entry, cwdOf(permissions));
    const folder = named && withoutLinks(named);
    return folder && contains(folder, target) ? [{ depth: folder.length, access: entry.access }] : [];
  });
  return covering.sort((a, b) => a.depth - b.depth || byStrength(a, b)).at(-1)?.access;
}

export function canRead(permissions: Permissions, path: string): boolean {
  return (accessTo(permissions, path) ?? "deny") !== "deny";
}

export function folderOf({ path }: Entry, cwd: string): string | undefined {
  if (path.type === "path") return resolve(cwd, path.path);
  if (path.type === "glob_pattern") return undefined;
  const special: Record<string, string | undefined> = {
    root: parse(cwd).root,
    project_roots: resolve(cwd, path.value.subpath ?? ""),
    slash_tmp: "/tmp",
    tmpdir: process.env.TMPDIR || undefined,
  };
  return special[path.value.kind];
}

export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

function withoutLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

function managed({ codexPath, state }: Permissions, entries: Entry[], network: boolean): Permissions {
  const kept = state.permissionProfile.type === "managed" ? state.permissionProfile : undefined;
  const permissionProfile: SandboxState["permissionProfile"] = {
    ...kept,
    type: "managed",
    network: network ? "enabled" : "restricted",
    file_system: { ...kept?.file_system, type: "restricted", entries },
  };
  return { codexPath, state: { ...state, permissionProfile } };
}
