import { messageOf } from "../base/errors.js";
import { deferred } from "../base/waiting.js";
import { expandDottedKeys, mergeConfig } from "../codex/config.js";
import type { Handlers } from "../codex/connection/server-requests.js";
import { refusalOf } from "../codex/errors.js";
import type { Config, JsonValue } from "../codex/generated/protocol.js";
import { stopUnseenRecovery } from "../codex/thread/after-restart.js";
import type { LoadOptions } from "../codex/thread/load-requests.js";
import type { KnownConfig } from "../codex/thread/project-trust.js";
import type { ForkOptions, Thread, ThreadOptions } from "../codex/thread/thread.js";
import type { Tool } from "../codex/thread/tools.js";
import type { CodexClient } from "./codex-client.js";
import { invalidParams, invalidRequest, quote } from "./errors.js";
import type { SessionRecord, SessionRecords } from "./records.js";
import { Session } from "./session.js";
import type { AskedBeforeResume } from "./setup/before-resume.js";
import { blankOptions } from "./setup/blank-thread.js";
import { checkDirectories, folderToResumeIn, normalized } from "./setup/directories.js";
import { EDITOR_MODES, editorModeFor, READ_ONLY_SANDBOX } from "./setup/editor-files.js";
import { checkJoin } from "./setup/joining.js";
import { startLookUps } from "./setup/look-ups.js";
import { SandboxModes } from "./setup/modes.js";
import { inMode } from "./setup/option-list.js";
import { Options } from "./setup/options.js";
import { PlanEffort } from "./setup/plan-effort.js";
import { usesSignIn } from "./setup/provider.js";
import { loadFor, type SetupRequest, type ThreadFields } from "./setup/request.js";
import { restoreSandboxChange, sandboxStorer } from "./setup/stored-sandbox.js";
import { ThreadLoader } from "./setup/thread-loader.js";
import { askForConfig, readConfig } from "./setup/user-config.js";
import type { Wanted } from "./setup/wanted.js";
import type { StoredSession } from "./stored-sessions.js";
import { Router } from "./threads/router.js";
import { joinRunningWork, LATEST_TURN } from "./threads/running-work.js";
import type { Callbacks, SessionParts } from "./wiring.js";

const THREAD_REQUESTS = [
  "item/commandExecution/requestApproval",
  "item/fileChange/requestApproval",
  "item/permissions/requestApproval",
  "item/tool/requestUserInput",
  "item/tool/call",
  "mcpServer/elicitation/request",
] as const;

export type Origin =
  | { how: "new" }
  | {
      how: "resume";
      source: StoredSession;
      /** Whether the session's history will be read as soon as it is open. */
      withHistory?: boolean;
      asked?: AskedBeforeResume;
    }
  | { how: "fork"; source: StoredSession; open?: Session | undefined; beforeTurnId?: string | undefined };

export interface OpenOptions
  extends Pick<
    SessionParts,
    | "codex"
    | "log"
    | "questionTimeoutSeconds"
    | "editorFiles"
    | "undoStore"
    | "signOut"
    | "sharing"
    | "offersPlans"
    | "inEditor"
    | "isLocal"
  > {
  records: SessionRecords;
  /** Configuration for the session, above the user's. */
  config?: Record<string, JsonValue> | undefined;
  /** The caller's own tools. Codex takes them only for a new thread. `editorFiles` brings others in their place. */
  tools?: Tool[];
  /** The mode of a new session. */
  initialMode?: string | undefined;
  /** Says where model requests go, or fails. It is asked once the folder and the configuration are known to be good. */
  provider?(configured: Config): Promise<{ fields: LoadOptions; givesSummaries?: boolean }>;
  /** Opens a session that is never stored and runs nothing, only to see its options and commands. */
  isPreview?: boolean;
}

/** Opens a session with all that was asked for, or leaves nothing open. */
export function openSession(origin: Origin, request: SetupRequest, options: OpenOptions): Promise<Session> {
  return Router.of(options.codex).whileOpening(open(origin, request, options));
}

async function open(origin: Origin, request: SetupRequest, options: OpenOptions): Promise<Session> {
  const { codex, log, records, config, editorFiles, isPreview } = options;
  const source = origin.how === "new" ? undefined : origin.source;
  const { cwd, asked } = await findFolder(options, origin, request);
  const configOf = (folder: string) => readConfig(codex, folder, config, log);
  // With a broken config.toml Codex runs on its defaults, and would seem merely signed out.
  const userConfig = await readConfig(codex, cwd, config, log, asked);
  const known = await asked;
  const sessionConfig = mergeConfig(
    userConfig,
    ...[config, request.thread?.config].map((layer) => expandDottedKeys(layer) as Config),
  );
  const { fields: providerFields, givesSummaries } = (await options.provider?.(sessionConfig)) ?? {};
  const fields = mergeConfig<ThreadFields>(providerFields, request.thread);
  const loader = new ThreadLoader({ codex, config, editorFiles, givesSummaries, readConfig: configOf });
  if (editorFiles && source && !source.record.editorMode && !isPreview) {
    throw invalidRequest(
      "This session began without --editor-files, and Codex cannot add tools to it. Start a new one.",
    );
  }

  const load = loadFor({ ...request, thread: fields }, { systemPrompt: source?.record.systemPrompt });
  const lookUps = startLookUps({
    codex,
    folders: [cwd, ...(load.additionalDirectories ?? [])],
    source,
    isReplayed: origin.how === "resume" && origin.withHistory === true,
    fields,
    loadOptions: () => loader.optionsFor(cwd, load, userConfig),
    userConfig,
    known,
  });
  const callbacks = deferred<Callbacks>();
  let thread: Thread | undefined;
  let session: Session | undefined;
  try {
    // That turn lacks the session's configuration, and would keep the thread from being loaded with it.
    const hasStoppedRecovery =
      origin.how === "resume" &&
      origin.source.info.status.type === "active" &&
      (await stopUnseenRecovery(codex.request.bind(codex), origin.source.info.id));
    const tools =
      editorFiles?.tools(cwd, {
        id: () => thread?.id ?? "",
        approveEdit: async (edit, call) => (await callbacks.promise).approveEdit(edit, call),
        beforeSave: async (path, unsaved) => (await callbacks.promise).beforeSave(path, unsaved),
      }) ?? options.tools;
    thread = await loader.load(cwd, load, userConfig, (loadOptions) => {
      const params = isPreview ? blankOptions(loadOptions, userConfig) : { ...fields, ...loadOptions, tools };
      const wantsTurn = options.sharing && origin.how === "resume" && { initialTurnsPage: LATEST_TURN };
      return openThread(
        codex,
        origin,
        { ...params, ...wantsTurn, handlers: handlersOf(callbacks.promise) },
        request.thread,
        known,
      );
    });
    const { isJoined } = thread.opened;
    if (source && !isPreview && !isJoined) await loader.announceSystemPrompt(thread.id, source.record.systemPrompt);
    const { catalog, skills, configured, storedHistory } = await lookUps.finish(thread);

    const stored = source?.record ?? {};
    const namesSandbox = Boolean(fields.sandbox ?? fields.permissions);
    // A fork of an open session has its source's settings already.
    if (stored.sandbox && !namesSandbox && !isJoined && !(origin.how === "fork" && origin.open)) {
      await thread.updateSettings(
        restoreSandboxChange(stored.sandbox, thread.settings, configured, request.thread?.config),
      );
    }
    const ownMode = editorFiles && editorModeFor(thread.settings);
    if (editorFiles) await thread.updateSettings(READ_ONLY_SANDBOX);
    const modes = editorFiles ? EDITOR_MODES : new SandboxModes(catalog, configured);
    const sessionOptions = new Options(catalog, modes, new PlanEffort(sessionConfig, configured.effort));
    const runningWork = isJoined && (await joinRunningWork(codex, thread.opened));
    const check = (asked: SetupRequest, actual: Wanted) =>
      checkJoin(asked, loader.optionsFor(cwd, loadFor(asked), userConfig), actual, sessionOptions);
    // A joined thread has the setup that its first client has stored.
    const { additionalDirectories, systemPrompt } = isJoined ? stored : load;
    const wanted = {
      settings: thread.settings,
      load: { ...load, additionalDirectories, systemPrompt },
      editorMode: stored.editorMode ?? ownMode,
    };
    const wasChosen = (namesSandbox && !isJoined) || stored.sandbox?.chosen === true;
    const storedSandbox = sandboxStorer(thread.settings, wasChosen, configured);
    const record = records.open(thread.info, origin.how === "resume" ? stored : {});
    // A system prompt is stored only once the model has it, so that repeating the request gives it to the model.
    const store = (accepted: Wanted) =>
      record.update({
        ...recordOf(accepted),
        systemPrompt: isJoined ? systemPrompt : loader.systemPrompt,
        sandbox: storedSandbox(accepted.settings),
      });
    if (!isJoined) await store(wanted);

    session = new Session({
      ...options,
      undoStore: isPreview ? undefined : options.undoStore,
      thread,
      loader,
      options: sessionOptions,
      joining: runningWork ? { runningWork, check } : undefined,
      hasStoppedRecovery,
      storedHistory,
      skills,
      usesSignIn: usesSignIn(thread.settings.modelProvider, sessionConfig),
      record,
      attachedFiles: options.isLocal ? records.attachedFiles(thread.id) : undefined,
      wanted,
      store,
      callbacks,
    });
    if (origin.how === "new" && options.initialMode) await applyInitialMode(session, options.initialMode);
    if (isJoined) await session.configure({ type: "resume", request });
    else if (request.options?.length) await session.configure({ type: "options", options: request.options });
    return session;
  } catch (error) {
    const leavesWork = thread?.opened.isJoined;
    if (!session) lookUps.abandon();
    await Promise.allSettled(
      session ? [session.close({ leavesWork })] : [leavesWork ? thread?.detach() : thread?.close(), loader.close()],
    );
    throw error;
  }
}

/** Checks the directories. The configuration of the session's folder is read meanwhile. */
async function findFolder({ codex, isLocal }: OpenOptions, origin: Origin, request: SetupRequest) {
  const usual = origin.how === "resume" ? origin.source.info.cwd : normalized(request.cwd);
  const early = origin.how === "resume" ? origin.asked : undefined;
  const asked = early?.cwd === usual ? early.config : askForConfig(codex, usual);
  await checkDirectories(codex, request.cwd, request.additionalDirectories, isLocal);
  const cwd = origin.how === "resume" ? await folderToResumeIn(codex, request.cwd, usual) : usual;
  return { cwd, asked: cwd === usual ? asked : askForConfig(codex, cwd) };
}

function recordOf({ settings, load, editorMode }: Wanted): SessionRecord {
  return {
    additionalDirectories: load.additionalDirectories,
    editorMode,
    planMode: settings.collaborationMode?.mode === "plan" || undefined,
    serviceTier: settings.serviceTier ?? undefined,
  };
}

function handlersOf(callbacks: Promise<Callbacks>): Handlers {
  const handler = (method: string) => async (params: unknown, context: Parameters<Callbacks["handle"]>[1]) =>
    (await callbacks).handle({ method, params } as Parameters<Callbacks["handle"]>[0], context);
  return Object.fromEntries(THREAD_REQUESTS.map((method) => [method, handler(method)]));
}

async function applyInitialMode(session: Session, value: string): Promise<void> {
  await session.configure({ type: "option", id: "mode", value }).catch((error) => {
    throw invalidParams(`The environment variable INITIAL_AGENT_MODE cannot be applied: ${messageOf(error)}`);
  });
}

async function openThread(
  codex: CodexClient,
  origin: Origin,
  params: ThreadFields & ThreadOptions,
  given: ThreadFields | undefined,
  known: KnownConfig,
): Promise<Thread> {
  if (origin.how === "new") return codex.startThreadFrom(known, params);
  const { info, record } = origin.source;
  if (origin.how === "resume") {
    return codex.resumeThreadFrom(await origin.asked?.goal, info.id, params).catch((error) => {
      throw refusalOf(error) === "threadArchived"
        ? invalidRequest(`Session ${info.id} is archived. Unarchive it first.`)
        : error;
    });
  }
  const { beforeTurnId, open } = origin;
  if (beforeTurnId !== undefined) await checkTurnHasPrompt(codex, info.id, beforeTurnId);
  // A fork starts without background work, so its goal must not start by itself.
  const forkOptions: ForkOptions = {
    ...params,
    beforeTurnId,
    ...(!("ephemeral" in params && params.ephemeral) && { deferGoalContinuation: true }),
  };
  if (open) return open.forkThread(forkOptions, given);
  const fork = await codex.forkThread(info.id, {
    ...forkOptions,
    modelProvider: params.modelProvider ?? info.modelProvider,
  });
  // Codex does not copy these from a closed source.
  const mode = inMode(
    record.planMode ? "plan" : "default",
    params.model ?? info.model ?? fork.settings.model,
    info.reasoningEffort,
  );
  await fork.updateSettings({ ...mode, serviceTier: record.serviceTier }).catch(async (error) => {
    await fork.close();
    throw error;
  });
  return fork;
}

export async function checkTurnHasPrompt(codex: CodexClient, threadId: string, turnId: string): Promise<void> {
  const page = await codex.request("thread/items/list", { threadId, turnId }).catch(() => undefined);
  if (page?.data.some((entry) => entry.item.type === "userMessage" && entry.turnId === turnId)) return;
  throw invalidParams(`This session has no cursor ${quote(turnId)}.`);
}
