import { tmpdir } from "node:os";
import { isAbsolute, parse, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { CommandLine } from "./places.js";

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
  return entriesOf(permissions).some(({ access }) => access === "write");
}

/** How far each of Codex's sandbox modes lets a turn write. */
export const REACH = { "read-only": 0, "workspace-write": 1, "danger-full-access": 2, "external-sandbox": 2 };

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

export function withAccess(permissions: Permissions, access: Entry["access"], paths: string[]): Permissions {
  const added = paths.map((path): Entry => ({ path: { type: "path", path }, access }));
  return managed(permissions, [...entriesOf(permissions), ...added], hasNetwork(permissions));
}

export function withNetwork(permissions: Permissions): Permissions {
  return managed(permissions, entriesOf(permissions), true);
}

/** The command, as Codex's sandbox runs it. It starts in the turn's working directory. */
export function confined({ codexPath, state }: Permissions, command: CommandLine): CommandLine {
  return [codexPath, "sandbox", "--sandbox-state-json", JSON.stringify(state), "--", ...command];
}

/** What the closest entry says about a path. This serves early refusals; the sandbox has the last word. */
export function accessTo(permissions: Permissions, path: string): Entry["access"] | undefined {
  const covering = entriesOf(permissions).flatMap((entry) => {
    const folder = folderOf(entry, cwdOf(permissions));
    return folder !== undefined && contains(folder, path) ? [{ depth: folder.length, access: entry.access }] : [];
  });
  return covering.sort((a, b) => b.depth - a.depth)[0]?.access;
}

export function folderOf({ path }: Entry, cwd: string): string | undefined {
  if (path.type === "path") return resolve(cwd, path.path);
  if (path.type === "glob_pattern") return undefined;
  const special: Record<string, string> = {
    root: parse(cwd).root,
    project_roots: resolve(cwd, path.value.subpath ?? ""),
    slash_tmp: "/tmp",
    tmpdir: tmpdir(),
  };
  return special[path.value.kind];
}

export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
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
