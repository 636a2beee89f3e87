import { delimiter, join } from "node:path";
import { expandDottedKeys, mergeConfig } from "../config.js";
import type { JsonValue, ThreadResumeParams } from "../generated/protocol.js";
import type { Request } from "../protocol.js";

type Table = Record<string, JsonValue | undefined>;

/** A `shell_environment_policy`, as far as it decides which variables are inherited. */
interface EnvironmentPolicy {
  inherit?: "all" | "core" | "none" | null;
  ignore_default_excludes?: boolean | null;
  exclude?: string[] | null;
  filters?: Record<string, "include" | "exclude"> | null;
  set?: Record<string, string> | null;
}

const CORE_VARIABLES =
  process.platform === "win32"
    ? /^(PATH(EXT)?|SHELL|COMSPEC|SYSTEM(ROOT|DRIVE)|USER(NAME|DOMAIN|PROFILE)|HOME(DRIVE|PATH)|PROGRAM(FILES(\(X86\))?|W6432|DATA)|(LOCAL)?APPDATA|TE?MP|TMPDIR|POWERSHELL|PWSH)$/i
    : /^(PATH|SHELL|TMPDIR|TE?MP|HOME|LANG|LC_ALL|LC_CTYPE|LOGNAME|USER)$/i;
const LOADING_METHODS = ["thread/start", "thread/resume", "thread/fork"];
const DEFAULT_EXCLUDES = ["*KEY*", "*SECRET*", "*TOKEN*"];

/**
 * The variables that Codex would let commands inherit from `env`. It does not apply these rules to the variables that a
 * policy sets, which is how they must be passed. It does apply `include_only` to them.
 */
function inheritedVariables(env: NodeJS.ProcessEnv, policy: EnvironmentPolicy): Record<string, string> {
  const excluded = [
    ...(policy.ignore_default_excludes === false ? DEFAULT_EXCLUDES : []),
    ...(policy.exclude ?? []),
    ...Object.entries(policy.filters ?? {}).flatMap(([pattern, action]) => (action === "exclude" ? pattern : [])),
  ].map(wildcardPattern);
  const isInherited = (name: string) =>
    policy.inherit !== "none" &&
    (policy.inherit !== "core" || CORE_VARIABLES.test(name)) &&
    !excluded.some((pattern) => pattern.test(name));
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value = ""]) => (isInherited(name) ? [[name, value]] : [])),
  );
}

function wildcardPattern(pattern: string): RegExp {
  const source = pattern.replace(/\*+|\W/g, (sign) => (sign[0] === "*" ? ".*" : sign === "?" ? "." : `\\${sign}`));
  return new RegExp(`^${source}$`, "is");
}

/** Makes the commands of each thread that is loaded get `env`, not the environment of a server that many share. */
export function withCommandEnvironment(request: Request, env: NodeJS.ProcessEnv, codexHome: string): Request {
  return (async (method, params, options) => {
    const { cwd, config } = (params ?? {}) as ThreadResumeParams;
    // A resume without a configuration only subscribes.
    if (!LOADING_METHODS.includes(method) || !config) return request(method, params, options);
    return request(method, { ...params, config: await configWith(request, env, codexHome, cwd, config) }, options);
  }) as Request;
}

async function configWith(
  request: Request,
  env: NodeJS.ProcessEnv,
  codexHome: string,
  cwd: string | null | undefined,
  config: Table,
): Promise<Table> {
  const [read, helpers] = await Promise.all([request("config/read", { cwd }), helperFolder(request, codexHome)]);
  const given = expandDottedKeys(config) as Table;
  const policy = mergeConfig<Table>(read.config, given).shell_environment_policy as EnvironmentPolicy | undefined;
  const inherited = inheritedVariables(env, policy ?? {});
  if (inherited.PATH && helpers) inherited.PATH = helpers + delimiter + inherited.PATH;
  return mergeConfig<Table>(given, {
    shell_environment_policy: { inherit: "none", set: { ...inherited, ...policy?.set } },
    // A snapshot of the shell would write the variables to disk.
    features: { shell_snapshot: false },
    // Without a snapshot, a login shell's profile may replace PATH, as Debian's does.
    ...(inherited.PATH && { allow_login_shell: false }),
  });
}

/** Where the server keeps `apply_patch`. Each server makes a new folder for it, and only its PATH tells which. */
async function helperFolder(request: Request, codexHome: string): Promise<string | undefined> {
  if (process.platform === "win32") return undefined;
  const command = ["/bin/sh", "-c", 'printf %s "$PATH"'];
  const printed = await request("command/exec", {
    command,
    cwd: "/",
    sandboxPolicy: { type: "readOnly", networkAccess: false },
  }).catch(() => undefined);
  return printed?.stdout.split(delimiter).find((folder) => folder.startsWith(join(codexHome, "tmp", "arg0")));
}
