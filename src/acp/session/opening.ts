import { messageOf } from "../../base/errors.js";
import { mergeConfig } from "../../codex/config.js";
import type { Config } from "../../codex/generated/protocol.js";
import type { Settings } from "../../codex/settings.js";
import { loadOptionsOf } from "../../codex/thread/load-requests.js";
import type { Thread } from "../../codex/thread/thread.js";
import { RpcError } from "../../rpc/errors.js";
import type { Context } from "../context.js";
import { invalidParams, invalidRequest, quote } from "../errors.js";
import { type ThreadFields, threadMetadata } from "../extensions/metadata.js";
import { McpServers } from "../mcp/servers.js";
import { type Catalog, loadCatalog } from "../options/catalog.js";
import { SandboxModes } from "../options/modes.js";
import { inMode } from "../options/option-list.js";
import { hasSameSandbox } from "../options/sandbox.js";
import { checkInitialOptions, SessionOptions } from "../options/session-options.js";
import { changeToRegain, sandboxToStore } from "../options/stored-sandbox.js";
import { configuredSettings, keepsProvider } from "./blank-thread.js";
import { EditorModes, editorModeFor, editorTools, READ_ONLY_SANDBOX, refuseOwnProfile } from "./editor-files.js";
import type { SessionRecord } from "./records.js";
import { Session } from "./session.js";
import { listSkills } from "./skills.js";
import {
  normalized,
  type Setup,
  type Source,
  systemPromptOf,
  type ThreadParams,
  threadParams,
} from "./thread-params.js";

export type Origin =
  | { how: "new" }
  | { how: "resume"; source: Source }
  | { how: "fork"; source: Source; open: Thread | undefined; cursorId: string | undefined };

/** Opens a thread in Codex with all that the client asked for, or leaves nothing open. */
export async function openSession(
  context: Context,
  origin: Origin,
  setup: Setup,
  configured: Config,
  provider: ThreadParams,
): Promise<Session> {
  const { codex, records, flags } = context;
  const source = origin.how === "new" ? undefined : origin.source;
  const { cwd } = setup;
  const record = recordFor(setup, source?.record);
  if (origin.how === "fork") delete record.keyedCommands;
  const overrides = threadMetadata(context, origin.how, setup._meta);
  checkInitialOptions(setup.configOptions ?? []);
  checkEditorFiles(context, source);

  const lookUps = Promise.all([loadCatalog(codex, cwd), listSkills(codex, cwd)]);
  lookUps.catch(() => {});
  const mcp = await McpServers.open(context, setup.mcpServers ?? [], configured);
  let thread: Thread | undefined;
  let session: Session;
  try {
    const base = mergeConfig<ThreadParams>(
      threadParams(context, cwd, record, configured, overrides?.config),
      provider,
      overrides,
    );
    const { sandbox, permissions, approvalPolicy, approvalsReviewer } = overrides ?? {};
    const isAsConfigured = !(source ?? sandbox ?? permissions ?? approvalPolicy ?? approvalsReviewer);
    const lookUp = (modelProvider: string) => configuredSettings(context, base, configured, modelProvider);
    const early = source && keepsProvider(source, base, configured) ? lookUp(source.info.modelProvider) : undefined;
    early?.catch(() => {});
    const tools = flags.editorFiles && editorTools(context, flags.editorFiles, cwd, () => session);
    thread = await openThread(context, origin, { ...base, config: mergeConfig(base.config, mcp.config), tools });
    if (source) await announceSystemPrompt(context, thread, source.record, record);

    const [catalog, skills] = await lookUps;
    const { id, info } = thread;
    const store = async (change: SessionRecord) => {
      Object.assign(record, change);
      if (!info.ephemeral) await records.update(id, change);
    };
    const options = await sessionOptions(context, thread, catalog, {
      record,
      store,
      configured: isAsConfigured ? thread.settings : await (early ?? lookUp(thread.settings.modelProvider)),
      given: overrides,
      isCopy: origin.how === "fork" && origin.open !== undefined,
    });
    await store(record);
    if (origin.how === "new") await applyInitialMode(context, options);
    await options.applyInitial(setup.configOptions ?? []);
    session = new Session({ context, thread, options, skills, mcp, record, store, base: loadOptionsOf(base) });
    return session;
  } catch (error) {
    await Promise.allSettled([thread?.close(), mcp.close()]);
    throw error;
  }
}

/** Directories are complete each time. A system prompt stays unless another is given. */
export function recordFor(setup: Setup, stored: SessionRecord = {}): SessionRecord {
  const directories = [...new Set(setup.additionalDirectories?.map(normalized))];
  return {
    ...stored,
    additionalDirectories: directories.length > 0 ? directories : undefined,
    systemPrompt: systemPromptOf(setup) ?? stored.systemPrompt,
  };
}

interface OptionsState {
  record: SessionRecord;
  store(change: SessionRecord): Promise<void>;
  /** What the configuration gives a new session. */
  configured: Settings;
  /** The request's own fields. A sandbox or a profile there replaces the stored one. */
  given?: ThreadFields;
  /** A fork of an open session has its source's settings already. */
  isCopy?: boolean;
}

/** Gives a thread that has just been loaded its session's rights, and notes them in the record. */
export async function sessionOptions(
  { flags }: Context,
  thread: Thread,
  { models, profiles }: Catalog,
  { record, store, configured, given, isCopy }: OptionsState,
): Promise<SessionOptions> {
  const stored = record.sandbox;
  const isGiven = Boolean(given?.sandbox ?? given?.permissions);
  if (stored && !isGiven && !isCopy)
    await thread.updateSettings(changeToRegain(stored, thread.settings, configured, given?.config));
  if (flags.editorFiles) {
    refuseOwnProfile(thread.settings);
    record.editorMode ??= editorModeFor(thread.settings);
    await thread.updateSettings(READ_ONLY_SANDBOX);
  }
  const opened = thread.settings;
  const isChosen = (settings: Settings) =>
    !opened.activePermissionProfile && hasSameSandbox(settings, opened)
      ? isGiven || stored?.chosen === true
      : !hasSameSandbox(settings, configured);
  record.sandbox = sandboxToStore(opened, isChosen(opened));
  const modes =
    flags.editorFiles && record.editorMode
      ? new EditorModes(record.editorMode, (editorMode) => store({ editorMode }))
      : new SandboxModes(profiles, configured);
  return new SessionOptions(thread, models, modes, (settings) =>
    store({
      planMode: settings.collaborationMode?.mode === "plan" || undefined,
      serviceTier: settings.serviceTier ?? undefined,
      sandbox: sandboxToStore(settings, isChosen(settings)),
    }),
  );
}

export async function applyInitialMode({ environment }: Context, options: SessionOptions): Promise<void> {
  if (!environment.initialMode) return;
  await options.set("mode", environment.initialMode).catch((error) => {
    throw invalidParams(`The environment variable INITIAL_AGENT_MODE cannot be applied: ${messageOf(error)}`);
  });
}

/** Gives a fork what Codex does not copy from a closed source. */
export async function carryOver(fork: Thread, { info, record }: Source, model?: string | null): Promise<void> {
  const change = inMode(
    record.planMode ? "plan" : "default",
    model ?? info.model ?? fork.settings.model,
    info.reasoningEffort,
  );
  await fork.updateSettings({ ...change, serviceTier: record.serviceTier });
}

/** Codex reads developer instructions only when it builds a context anew, so a changed prompt is also added to it. */
export async function announceSystemPrompt(
  { codex }: Context,
  thread: Thread,
  before: SessionRecord,
  after: SessionRecord,
) {
  const { mode, text } = after.systemPrompt ?? {};
  if (mode !== "append" || !text || text === before.systemPrompt?.text) return;
  const message = { type: "message", role: "developer", content: [{ type: "input_text", text }] };
  await codex.request("thread/inject_items", { threadId: thread.id, items: [message] });
}

async function openThread(
  { codex }: Context,
  origin: Origin,
  params: ThreadParams & Pick<Parameters<Thread["fork"]>[0] & object, "tools" | "model">,
): Promise<Thread> {
  if (origin.how === "new") return codex.startThread(params);
  const sourceId = origin.source.info.id;
  if (origin.how === "resume") {
    return codex.resumeThread(sourceId, params).catch((error) => {
      const isArchived = error instanceof RpcError && error.message.includes("is archived");
      throw isArchived ? invalidRequest(`Session ${sourceId} is archived. Unarchive it first.`) : error;
    });
  }
  const { cursorId: beforeTurnId, open } = origin;
  if (beforeTurnId !== undefined) {
    const page = await codex
      .request("thread/items/list", { threadId: sourceId, turnId: beforeTurnId })
      .catch(() => undefined);
    if (!page?.data.some(({ item, turnId }) => item.type === "userMessage" && turnId === beforeTurnId)) {
      throw invalidParams(`This session has no cursor ${quote(beforeTurnId)}.`);
    }
  }
  // A fork starts without background work, so its goal must not start by itself.
  const forkParams = { ...params, beforeTurnId, deferGoalContinuation: true };
  if (open) return open.fork(forkParams);
  const modelProvider = params.modelProvider ?? origin.source.info.modelProvider;
  const fork = await codex.forkThread(sourceId, { ...forkParams, modelProvider });
  await carryOver(fork, origin.source, params.model).catch(async (error) => {
    await fork.close();
    throw error;
  });
  return fork;
}

function checkEditorFiles({ flags, client }: Context, source: Source | undefined): void {
  if (!flags.editorFiles) return;
  if (!client.features.files) {
    throw invalidRequest(
      "--editor-files needs an ACP v1 client that offers fs.readTextFile and fs.writeTextFile. Start the agent without it.",
    );
  }
  if (source && !source.record.editorMode) {
    throw invalidRequest(
      "This session began without --editor-files, and Codex cannot add tools to it. Start a new one.",
    );
  }
}
