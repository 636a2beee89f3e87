import { homedir } from "node:os";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { Refusal } from "./refusal.js";

const MAX_PATH_COMPONENTS = 64;
const MAX_PATH_LENGTH = 4096;

const SECRET_NAMES = [
  String.raw`\.env([.~_-](?!example$|sample$|template$)[^/]*)?`,
  String.raw`\.(envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)`,
  String.raw`id_(rsa|dsa|ecdsa|ed25519)(?![^/]*\.pub$)[^/]*`,
  String.raw`secrets/.*\.(json|ya?ml|toml|ini|txt|xml)`,
  String.raw`\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt|xml))?`,
  String.raw`auth\.json`,
];
const SECRET_FILE = new RegExp(`(^|/)(${SECRET_NAMES.join("|")})$`, "i");
const SECRET_EXTENSION = /\.(env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfstate(\.backup)?|tfvars)$/i;
const SECRET_FOLDER = /(^|\/)\.(ssh|aws|gnupg|kube|secrets)(\/|$)/i;
const GIT_FOLDER = /(^|\/)\.git(\/|$)/i;
/** Writing here could widen what Codex is allowed to do next time. */
const CODEX_FOLDER = /(^|\/)\.(codex|agents)(\/|$)/i;
const CODEX_WORKTREE = /(^|\/)\.codex\/worktrees\/(?!.*\.(codex|agents)(\/|$))/i;
const SYSTEM_FOLDER = /^\/((proc|sys|dev)(\/|$)|(private\/)?(bin|boot|etc|home|lib|sbin|tmp|usr|var|Users|Volumes)$)/;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** A stream, a short name, or a trailing dot or space: each reaches a file that has another name. */
const WINDOWS_ALIAS = /:|~\d+(\.[^./]{0,3})?(\/|$)|[. ](\/|$)/;

export function looksSecret(path: string): boolean {
  return SECRET_FILE.test(path) || SECRET_EXTENSION.test(path) || SECRET_FOLDER.test(path);
}

export function isProtected(path: string, access: "read" | "write"): boolean {
  return GIT_FOLDER.test(path) || (access === "write" && CODEX_FOLDER.test(path));
}

/** The name that a file system which ignores case and Unicode forms would take this for. */
export function folded(path: string): string {
  return path.normalize("NFKC").replace(INVISIBLE, "").toUpperCase();
}

export function isWindowsAlias(path: string): boolean {
  return WINDOWS_ALIAS.test(path);
}

/** Whether a physical path belongs to Codex's profile, whatever that is called. Its worktrees are ordinary projects. */
export function isInProfile(codexHome: string, path: string): boolean {
  const inside = beneath(folded(codexHome), folded(path));
  return inside !== undefined && !/^worktrees[\\/]./i.test(inside);
}

/** A root so wide that staying beneath it protects nothing. */
export function isUnsafeRoot(root: string): boolean {
  return dirname(root) === root || SYSTEM_FOLDER.test(root) || beneath(root, homedir()) !== undefined;
}

/** The path below the workspace, with `/` between components. The workspace itself is "". Looks at no file. */
export function relativeName(roots: readonly string[], input: string): string {
  if (input.length > MAX_PATH_LENGTH || input.includes("\0") || !input.isWellFormed()) {
    throw new Refusal("invalid", `A path must be well-formed text of at most ${MAX_PATH_LENGTH} characters.`);
  }
  if (components(input).includes("..")) {
    throw new Refusal("outside", `${input} contains "..". Give a path that stays inside the workspace.`);
  }
  const inside = isAbsolute(input)
    ? roots.map((root) => beneath(root, input)).find((path) => path !== undefined)
    : input;
  if (inside === undefined) throw new Refusal("outside", `${input} is outside the workspace ${roots[0]}.`);
  const parts = components(inside);
  if (parts.length > MAX_PATH_COMPONENTS) {
    throw new Refusal("invalid", `A path may have at most ${MAX_PATH_COMPONENTS} components.`);
  }
  return parts.join("/");
}

/** A root inside a folder that the policy guards, whose name would then never be seen. */
export function isGuardedRoot(root: string, allowSensitivePaths = false): boolean {
  const path = components(root).join("/");
  const inCodexFolder = CODEX_FOLDER.test(path) && !CODEX_WORKTREE.test(path);
  return GIT_FOLDER.test(path) || inCodexFolder || (!allowSensitivePaths && SECRET_FOLDER.test(path));
}

function components(path: string): string[] {
  return path.split(sep === "/" ? "/" : /[\\/]/).filter((part) => part !== "" && part !== ".");
}

function beneath(root: string, path: string): string | undefined {
  const inside = relative(root, path);
  return isAbsolute(inside) || components(inside)[0] === ".." ? undefined : inside;
}
