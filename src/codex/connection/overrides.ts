import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../base/json.js";
import { CodexError } from "../../rpc/errors.js";
import { expandDottedKeys, filterConfig, mergeConfig, valueAt } from "../config.js";
import { ignoring } from "../errors.js";
import type { ConfigLayer, ConfigReadParams, ConfigReadResponse, ThreadResumeParams } from "../generated/protocol.js";
import type { Request } from "../protocol.js";

type Config = Record<string, unknown>;

const OPENING_METHODS = ["thread/start", "thread/resume", "thread/fork"];
/** Two ways to choose the sandbox. The higher layer's wins, which no override can imitate. */
const SANDBOX_KEYS = ["sandbox_mode", "default_permissions"];

/**
 * Makes `-c` overrides, and a profile given as such, count for threads as they do in `codex exec`:
 * - A table in a thread's configuration would replace the command line's whole table of that name.
 * - A project's configuration outranks a profile, but not the command line.
 */
export function withOverrides(request: Request, profile: Config | undefined): Request {
  const layersAt = async (cwd: string | null | undefined) =>
    (await request("config/read", { cwd: cwd ?? process.cwd(), includeLayers: true })).layers ?? [];

  async function forThread(params: Partial<ThreadResumeParams>): Promise<object> {
    const own = expandDottedKeys(params.config);
    if (!profile && !Object.values(params.config ?? {}).some(isRecord)) return params;
    const { threadId } = params;
    const cwd =
      params.cwd ?? (profile && threadId ? (await request("thread/read", { threadId })).thread.cwd : undefined);
    const layers = await layersAt(cwd);
    const tables = Object.entries(mergeConfig(profile, ...configsOf(layers, "sessionFlags")));
    const kept = tables.filter(([key, value]) => isRecord(value) && (key in own || key in (profile ?? {})));
    return { ...params, config: mergeConfig(Object.fromEntries(kept), projectOverrides(layers, profile), own) };
  }

  async function readConfig(params: ConfigReadParams): Promise<ConfigReadResponse> {
    const read = await request("config/read", { ...params, includeLayers: true });
    const config = mergeConfig<Config>(read.config, projectOverrides(read.layers ?? [], profile));
    return { ...read, config, layers: params.includeLayers ? read.layers : null } as ConfigReadResponse;
  }

  return (async (method, params, options) => {
    if (method === "config/read" && profile) return readConfig(params as ConfigReadParams);
    if (!OPENING_METHODS.includes(method)) return request(method, params, options);
    // The request itself fails for the same reasons, and explains them better.
    const completed = await forThread(params as ThreadResumeParams).catch(
      ignoring("badConfiguration", "unknownThread"),
    );
    return request(method, (completed ?? params) as typeof params, options);
  }) as Request;
}

/** What the project sets in place of the profile's values, unless the user's own `-c` has replaced those. */
function projectOverrides(layers: ConfigLayer[], profile: Config | undefined): Config {
  if (!profile) return {};
  const project = mergeConfig(...configsOf(layers, "project"));
  const flags = mergeConfig(profile, ...configsOf(layers, "sessionFlags"));
  const [ours, theirs] = [profile, project].map((config) => SANDBOX_KEYS.find((key) => key in config));
  if (ours && theirs && ours !== theirs) {
    const message = `The profile sets ${ours}, and the project's configuration ${theirs}. Use the same one in both.`;
    throw new CodexError("invalidOption", message);
  }
  return filterConfig(project, (path) => {
    const fromProfile = valueAt(profile, path);
    return fromProfile !== undefined && isDeepStrictEqual(fromProfile, valueAt(flags, path));
  });
}

/** Lowest rank first. Codex lists the highest first. */
function configsOf(layers: ConfigLayer[], type: "project" | "sessionFlags"): Config[] {
  const inEffect = layers.filter(({ name, disabledReason }) => name.type === type && !disabledReason);
  return inEffect.map(({ config }) => config as Config).reverse();
}
