import { setImmediate } from "node:timers/promises";
import type { Config } from "../../codex/generated/protocol.js";
import type { Settings } from "../../codex/settings.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import type { KnownConfig } from "../../codex/thread/project-trust.js";
import type { Thread } from "../../codex/thread/thread.js";
import type { CodexClient } from "../codex-client.js";
import { borrowSkills, type FoundSkills, findSkills } from "../skills/skills.js";
import type { StoredSession } from "../stored-sessions.js";
import { readWhileLoading, type StoredHistory } from "../threads/stored-history.js";
import { configuredSettings, keepsProvider } from "./blank-thread.js";
import { type Catalog, loadCatalog } from "./catalog.js";
import type { ThreadFields } from "./request.js";

interface Opening {
  codex: CodexClient;
  /** The session's own folder, then its additional directories. */
  folders: [string, ...string[]];
  source: StoredSession | undefined;
  /** Whether the source's history will be read as soon as the session is open. */
  isReplayed: boolean;
  fields: ThreadFields;
  /** Without the session's MCP servers. */
  loadOptions(): LoadOptions;
  userConfig: Config;
  known: KnownConfig;
}

interface Found {
  catalog: Catalog;
  skills: FoundSkills;
  /** What a new session would get. */
  configured: Settings;
  storedHistory: StoredHistory | undefined;
}

export interface LookUps {
  finish(thread: Thread): Promise<Found>;
  /** For when no session comes of it. */
  abandon(): void;
}

/** Asks for what a session needs besides its thread, while Codex opens that. */
export function startLookUps(opening: Opening): LookUps {
  const { codex, folders, source, isReplayed } = opening;
  const catalogRead = beside(() => loadCatalog(codex, folders[0]));
  const skillsRead = beside(() => (isReplayed ? borrowSkills : findSkills)(codex, folders));
  const configuredFor = beside(() => configuredLookUp(opening));
  // The history of a loaded thread may still change.
  const isUnloaded = source?.info.status.type === "notLoaded";
  const historyOf = isReplayed && isUnloaded ? beside(() => readWhileLoading(codex, source.info.id)) : undefined;
  return {
    async finish(thread) {
      const [catalog, skills, configured] = await Promise.all([catalogRead, skillsRead, (await configuredFor)(thread)]);
      return { catalog, skills, configured, storedHistory: (await historyOf)?.(thread.opened) };
    },
    abandon() {
      skillsRead.then((skills) => skills.release()).catch(() => {});
    },
  };
}

/** Starts a look-up once the thread's own request, which takes longest, is on its way. Nobody need wait for it. */
function beside<Result>(lookUp: () => Result | Promise<Result>): Promise<Result> {
  const result = setImmediate().then(lookUp);
  result.catch(() => {});
  return result;
}

/** Gives the way to learn what a new session would get. Where it can, the look-up runs while the thread opens. */
function configuredLookUp(opening: Opening): (thread: Thread) => Settings | Promise<Settings> {
  const { codex, source, userConfig, known } = opening;
  const { sandbox, permissions, approvalPolicy, approvalsReviewer } = opening.fields;
  if (!(source ?? sandbox ?? permissions ?? approvalPolicy ?? approvalsReviewer)) return ({ settings }) => settings;
  const loadOptions = opening.loadOptions();
  const lookUp = (modelProvider: string) =>
    configuredSettings(codex, { ...loadOptions, modelProvider }, userConfig, known);
  const early =
    source && keepsProvider(source.info, loadOptions, userConfig) ? lookUp(source.info.modelProvider) : undefined;
  early?.catch(() => {});
  return ({ settings }) => early ?? lookUp(settings.modelProvider);
}
