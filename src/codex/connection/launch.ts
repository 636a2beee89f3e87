import type { Transport } from "../../rpc/transport.js";
import { codexHome } from "../home.js";
import type { Request } from "../protocol.js";
import { argumentsForKey, keyIn, signInWithKey } from "./api-key.js";
import { childTransport } from "./app-server-process.js";
import type { LaunchOptions } from "./command-line.js";
import { withOverrides } from "./overrides.js";

/** What `codex exec` does for itself, and the app-server leaves to its client. */
export interface SettingsOptions extends LaunchOptions {
  /** Layers `NAME.config.toml` from Codex's home over `config.toml`, as `codex exec --profile NAME` does. */
  profile?: string | undefined;
  /**
   * An OpenAI key to use instead of the stored sign-in. It is never stored. Defaults to `CODEX_API_KEY` in `env`;
   * `null` ignores that.
   */
  apiKey?: string | null | undefined;
}

/** Starts a Codex of our own, with its profile and its key. The options are read anew at each start. */
export class Launcher {
  #profile: Record<string, unknown> | undefined;
  #apiKey: string | undefined;

  constructor(private readonly options: SettingsOptions) {}

  async open(maxFrameBytes: number | undefined): Promise<Transport> {
    const { profile: name, apiKey, args = [], env = process.env } = this.options;
    // Without a profile nothing is awaited, so Codex starts at once.
    const profile = name === undefined ? undefined : (await import("./profile.js")).readProfile(name, codexHome(env));
    this.#profile = profile?.config;
    this.#apiKey = apiKey === undefined ? keyIn(env, "CODEX_API_KEY") : apiKey?.trim();
    const forKey = argumentsForKey(this.#apiKey);
    return childTransport({ ...this.options, args: [...(profile?.args ?? []), ...args, ...forKey] }, maxFrameBytes);
  }

  async signIn(request: Request): Promise<void> {
    if (this.#apiKey) await signInWithKey(request, this.#apiKey);
  }

  /** The way to make requests of the Codex that was started last. */
  adapt(request: Request): Request {
    const hasOverrides = this.#profile ?? this.#apiKey ?? this.options.args?.length;
    const adapted = hasOverrides ? withOverrides(request, this.#profile) : request;
    return (method, params, options) => {
      // Otherwise the key would come back with the next Codex.
      if (method === "account/logout") this.options.apiKey = null;
      return adapted(method, params, options);
    };
  }
}
