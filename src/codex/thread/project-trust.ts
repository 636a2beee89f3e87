import { resolve } from "node:path";
import { RpcError } from "../../rpc/errors.js";
import { expandDottedKeys, mergeConfig } from "../config.js";
import type {
  ConfigReadResponse,
  SandboxPolicy,
  SandboxWorkspaceWrite,
  ThreadStartParams,
} from "../generated/protocol.js";
import type { Request } from "../protocol.js";
import type { OpenedThread, SettingsChange } from "../settings.js";

type Table = Record<string, unknown>;
type Rights = Pick<ThreadStartParams, "permissions" | "sandbox">;

const NO_RIGHTS: Rights = { permissions: undefined, sandbox: "read-only" };

/** A project's configuration that appears after the read would be trusted unseen, so an older read is repeated. */
const MAX_CONFIG_AGE_MS = 1_000;

/** A folder's configuration with its layers, and the `Date.now()` at which it came. */
export interface KnownConfig {
  read: ConfigReadResponse;
  readAt: number;
}

export async function readWithLayers(request: Request, cwd: string): Promise<KnownConfig> {
  const read = await request("config/read", { cwd, includeLayers: true });
  return { read, readAt: Date.now() };
}

export interface StartPlan {
  params: ThreadStartParams;
  /** The change that gives the started thread its rights, if it had to start without them. */
  grant?(opened: OpenedThread): SettingsChange;
}

/**
 * Starting a writable thread in a repository of unknown trust makes Codex mark it trusted in the user's config.toml,
 * and so load the repository's own configuration and hooks. This plans a start with the same rights and neither effect.
 */
export async function planStart(request: Request, params: ThreadStartParams, known?: KnownConfig): Promise<StartPlan> {
  const { cwd } = params;
  if (!cwd || isReadOnly(params)) return { params };
  try {
    const isFresh = known && Math.abs(Date.now() - known.readAt) < MAX_CONFIG_AGE_MS;
    return planFrom((isFresh ? known : await readWithLayers(request, cwd)).read, params, cwd);
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    // The start fails as well, and its error names the file and the line.
    const grant = () => {
      throw error;
    };
    return { params: { ...params, ...NO_RIGHTS }, grant };
  }
}

function planFrom(read: ConfigReadResponse, params: ThreadStartParams, cwd: string): StartPlan {
  const layers = read.layers ?? [];
  const overrides = expandDottedKeys(params.config);
  const inForce = layers.filter(({ disabledReason }) => !disabledReason).map(({ config }) => config as Table);
  const rights = params.permissions || params.sandbox ? params : configuredRights([overrides, ...inForce]);
  // With nothing chosen, a thread is writable only where the user trusts the project already.
  if (!rights || isReadOnly(rights)) return { params };

  const config = mergeConfig<Table>(read.config, overrides);
  const marks = Object.values(config.projects ?? {}) as Array<{ trust_level?: string }>;
  const trustHasEffects =
    inForce.length < layers.length || "projects" in overrides || marks.some((mark) => mark.trust_level === "untrusted");
  if (!trustHasEffects) {
    // There is no project configuration to unlock and no distrust to overrule, so Codex can work out the rights.
    const trusted = { trust_level: "trusted" };
    return {
      params: { ...params, config: { ...params.config, projects: { [cwd]: trusted, [resolve(cwd)]: trusted } } },
    };
  }
  const { permissions, sandbox } = rights;
  // Codex refuses this pair, and says why.
  if (permissions && sandbox) return { params };
  return {
    params: { ...params, ...NO_RIGHTS },
    grant(opened) {
      if (permissions) return { permissions };
      if (sandbox === "danger-full-access") return { sandboxPolicy: { type: "dangerFullAccess" } };
      return { sandboxPolicy: workspacePolicy(config.sandbox_workspace_write ?? {}, opened) };
    },
  };
}

function isReadOnly({ permissions, sandbox }: Rights): boolean {
  return permissions === ":read-only" || sandbox === "read-only";
}

/** The highest layer that chooses decides, and within it a permission profile goes before a sandbox mode. */
function configuredRights(layers: Table[]): Rights | undefined {
  for (const { default_permissions: permissions, sandbox_mode: sandbox } of layers) {
    if (typeof permissions === "string") return { permissions };
    if (sandbox === "read-only" || sandbox === "workspace-write" || sandbox === "danger-full-access")
      return { sandbox };
  }
  return undefined;
}

function workspacePolicy(config: Partial<SandboxWorkspaceWrite>, opened: OpenedThread): SandboxPolicy {
  const roots = [...opened.runtimeWorkspaceRoots, ...(config.writable_roots ?? [])];
  return {
    type: "workspaceWrite",
    writableRoots: [...new Set(roots)].filter((root) => root !== opened.cwd),
    networkAccess: config.network_access ?? false,
    excludeTmpdirEnvVar: config.exclude_tmpdir_env_var ?? false,
    excludeSlashTmp: config.exclude_slash_tmp ?? false,
  };
}
