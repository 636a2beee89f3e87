import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Log } from "../base/log.js";
import type { Config } from "../codex/generated/protocol.js";
import { internalError, invalidRequest } from "../session/errors.js";
import { listSessions } from "../session/listing.js";
import { type OpenOptions, type Origin, openSession } from "../session/open-session.js";
import type { SessionRecords } from "../session/records.js";
import type { Choices, Session } from "../session/session.js";
import { askBeforeResume } from "../session/setup/before-resume.js";
import { checkDirectories, folderToResumeIn } from "../session/setup/directories.js";
import { givesSummaries, usesSignIn } from "../session/setup/provider.js";
import type { SetupRequest } from "../session/setup/request.js";
import { StoredSessions } from "../session/stored-sessions.js";
import type { State } from "../session/updates.js";
import type { UndoStore } from "../undo/store.js";
import { withGatewayAdvice } from "./auth/providers.js";
import type { SignIn } from "./auth/sign-in.js";
import type { Backend } from "./backend.js";
import type { Client, IncomingRequest } from "./client.js";
import { filesThroughClient } from "./editor-files.js";
import { threadMetadata } from "./extensions/metadata.js";
import { replayStored } from "./extensions/read.js";
import type { ClientServers } from "./mcp/servers.js";
import type { OpenSessions } from "./open-sessions.js";
import { type AgentFlags, type Environment, UNATTENDED_TIMEOUT_SECONDS } from "./settings.js";
import { initialOptionsOf, type SetupParams, systemPromptOf } from "./setup-request.js";
import { JOINED_IN_DAEMON, joinInDaemon, sharingOf } from "./shared-sessions.js";
import { SessionView } from "./view/session-view.js";

type Named = { sessionId: string };

interface LifecycleParts {
  backend: Backend;
  client: Client;
  sessions: OpenSessions;
  records: SessionRecords;
  undoStore: UndoStore;
  servers: ClientServers;
  signIn: SignIn;
  flags: AgentFlags;
  environment: Environment;
  log: Log;
  /** Called as soon as the client knows of a session. */
  onAnnounced(session: Session): void;
}

/** Serves the requests that open, close and store sessions. Those that name one session take effect in the order given. */
export class Lifecycle {
  readonly #lastRequests = new Map<string, Promise<unknown>>();

  constructor(private readonly parts: LifecycleParts) {}

  create(params: SetupParams, incoming: IncomingRequest): Promise<SessionView> {
    return this.#openAndAnnounce({ how: "new" }, params, incoming);
  }

  resume(params: SetupParams & Named, withHistory: boolean, incoming: IncomingRequest): Promise<SessionView> {
    const { sessions, backend } = this.parts;
    return this.#serializedPerSession(params, async (stored) => {
      const open = sessions.find(params.sessionId);
      if (open) {
        const { settings } = open.session;
        const { isEphemeral } = open.session.snapshot();
        if (withHistory && isEphemeral) throw invalidRequest("An ephemeral session has no history to replay.");
        await checkDirectories(await backend.codex(), params.cwd, params.additionalDirectories);
        if ((await folderToResumeIn(await backend.codex(), params.cwd, settings.cwd)) === settings.cwd) {
          await open.session.configure({ type: "resume", request: this.#requestOf("resume", params) });
          await open.recap(withHistory);
          return open;
        }
        if (isEphemeral) throw invalidRequest("An ephemeral session cannot move to another folder.");
        await sessions.close(params.sessionId);
      }
      const asked = askBeforeResume(await backend.codex(), params.sessionId, params.cwd);
      const origin = { how: "resume", source: await stored.read(params.sessionId), withHistory } as const;
      const view = await this.#open({ ...origin, asked }, params, incoming).catch(async (error) => {
        const inDaemon = await joinInDaemon(error, backend, params, this.parts.environment.config);
        if (!this.parts.flags.editorFiles) return this.#open(origin, params, incoming, inDaemon);
        throw invalidRequest(
          "This session is open in Codex's daemon, and --editor-files cannot be shared: a turn would lose its files when the editor leaves. Close it in the other clients, and wait a minute.",
        );
      });
      this.#follow(view);
      await view.recap(withHistory).catch(async (error) => {
        await sessions.close(params.sessionId, { leavesWork: view.session.snapshot().isWatching });
        throw error;
      });
      if (view.codex !== (await backend.codex())) view.send(JOINED_IN_DAEMON);
      return view;
    });
  }

  fork(params: SetupParams & Named & { cursorId?: string | null }, incoming: IncomingRequest): Promise<SessionView> {
    return this.#serializedPerSession(params, async (stored) => {
      const view = this.parts.sessions.find(params.sessionId);
      // The fork of a session that was joined in the daemon is private, like any other.
      const open = view?.codex === (await this.parts.backend.codex()) ? view.session : undefined;
      const source = await stored.read(params.sessionId);
      return this.#openAndAnnounce(
        { how: "fork", source, open, beforeTurnId: params.cursorId ?? undefined },
        params,
        incoming,
      );
    });
  }

  close({ sessionId }: Named): Promise<void> {
    const { sessions } = this.parts;
    sessions.refuseSubagent(sessionId);
    // With nothing before it, the session stops taking prompts at once.
    const closing = this.#lastRequests.has(sessionId) ? undefined : sessions.close(sessionId);
    return this.#enqueue(sessionId, () => closing ?? sessions.close(sessionId));
  }

  /** Deleting and archiving close the session first. */
  store(action: "delete" | "archive" | "unarchive", params: Named): Promise<void> {
    return this.#serializedPerSession(params, async (stored) => {
      if (action !== "unarchive") await this.parts.sessions.close(params.sessionId);
      await stored[action](params.sessionId);
      if (action === "delete") await this.parts.undoStore.forget(params.sessionId);
    });
  }

  setTitle({ sessionId, title }: Named & { title: string }): Promise<string> {
    return this.#serializedPerSession(
      { sessionId },
      (stored) => this.parts.sessions.find(sessionId)?.session.setTitle(title) ?? stored.setTitle(sessionId, title),
    );
  }

  status({ sessionId }: Named): Promise<{ status: "open" | "saved"; state?: State }> {
    return this.#serializedPerSession({ sessionId }, async (stored) => {
      const open = this.parts.sessions.find(sessionId);
      if (open) return { status: "open", state: open.session.snapshot().threads[0].state };
      await stored.read(sessionId);
      return { status: "saved" };
    });
  }

  read({ sessionId }: Named): Promise<void> {
    const { sessions, backend, client, log } = this.parts;
    return this.#serializedPerSession({ sessionId }, async (stored) => {
      // The client could not tell the replay from the session's live updates.
      if (sessions.find(sessionId)) throw invalidRequest("This session is open here. Load it again to replay it.");
      await replayStored(await backend.codex(), (await stored.read(sessionId)).info, client, log);
    });
  }

  async list(params: acp.ListSessionsRequest) {
    const { backend, records, log } = this.parts;
    return listSessions({ codex: await backend.codex(), records, log }, params);
  }

  /** What new or resume would answer, without opening anything. */
  async preview({
    sessionId,
    cwd,
    additionalDirectories,
  }: SetupParams & { sessionId?: string | null }): Promise<Choices> {
    const { sessions, signIn, backend } = this.parts;
    await checkDirectories(await backend.codex(), cwd, additionalDirectories);
    const open = sessions.find(sessionId ?? "")?.session;
    const source = sessionId && !open ? await (await this.#stored()).read(sessionId) : undefined;
    const ownCwd = await folderToResumeIn(await backend.codex(), cwd, open?.settings.cwd ?? source?.info.cwd ?? cwd);
    if (open) return open.choices();
    const provider = async () => ({ fields: signIn.providers.threadParams() });
    const options = { ...(await this.#openOptions()), provider, isPreview: true };
    const session = await openSession(
      source ? { how: "fork", source } : { how: "new" },
      { cwd: ownCwd, additionalDirectories },
      options,
    );
    const choices = session.choices();
    await session.close();
    return choices;
  }

  async #openAndAnnounce(origin: Origin, params: SetupParams, incoming: IncomingRequest): Promise<SessionView> {
    const view = await this.#open(origin, params, incoming);
    void incoming.responded().then(() => this.#follow(view));
    return view;
  }

  #follow(view: SessionView): void {
    view.follow();
    this.parts.onAnnounced(view.session);
  }

  #open(
    origin: Origin,
    params: SetupParams,
    incoming: IncomingRequest,
    elsewhere?: Partial<OpenOptions>,
  ): Promise<SessionView> {
    const { sessions, client, signIn, flags, environment } = this.parts;
    return sessions.add(async () => {
      const options = { ...(await this.#openOptions()), ...elsewhere };
      if (environment.problem) throw internalError(environment.problem);
      if (flags.editorFiles && !client.features.files) {
        throw invalidRequest(
          "--editor-files needs an ACP v1 client that offers fs.readTextFile and fs.writeTextFile. Start the agent without it.",
        );
      }
      if (flags.editorFiles && client.profile.editorFilesProblem) {
        throw invalidRequest(
          `--editor-files cannot be used with ${client.profile.editorFilesProblem}. Remove the flag, and save before you send a prompt.`,
        );
      }
      const request = this.#requestOf(origin.how, params);
      const stored = origin.how === "new" ? undefined : origin.source.info.modelProvider;
      const provider = async (config: Config) => {
        const id = request.thread?.modelProvider ?? signIn.providers.chosenFor(stored);
        const account = usesSignIn(id, config) ? await signIn.require(incoming) : undefined;
        return { fields: signIn.providers.threadParams(), givesSummaries: givesSummaries(account) };
      };
      const session = await openSession(origin, request, { ...options, provider }).catch((error) =>
        withGatewayAdvice(error, stored),
      );
      return new SessionView(session, options.codex, client);
    });
  }

  #requestOf(how: Origin["how"], params: SetupParams): SetupRequest {
    const { client, servers } = this.parts;
    return {
      cwd: params.cwd,
      additionalDirectories: params.additionalDirectories,
      systemPrompt: systemPromptOf(params),
      thread: threadMetadata(client, how, params._meta),
      options: initialOptionsOf(params),
      servers: servers.declare(params.mcpServers ?? []),
    };
  }

  async #openOptions(): Promise<OpenOptions> {
    const { backend, client, records, signIn, flags, environment, log } = this.parts;
    return {
      codex: await backend.codex(),
      records,
      log,
      config: environment.config,
      sharing: sharingOf(backend),
      isLocal: !backend.isRemote,
      initialMode: environment.initialMode,
      questionTimeoutSeconds:
        flags.interactionTimeoutSeconds ?? (client.profile.personAnswers ? undefined : UNATTENDED_TIMEOUT_SECONDS),
      offersPlans: client.profile.personAnswers,
      editorFiles: flags.editorFiles && filesThroughClient(flags.editorFiles, client),
      undoStore: flags.undo ? this.parts.undoStore : undefined,
      signOut: () => signIn.logout(),
    };
  }

  async #stored(): Promise<StoredSessions> {
    return new StoredSessions(await this.parts.backend.codex(), this.parts.records);
  }

  #serializedPerSession<Result>(
    { sessionId }: Named,
    act: (stored: StoredSessions) => Promise<Result>,
  ): Promise<Result> {
    this.parts.sessions.refuseSubagent(sessionId);
    return this.#enqueue(sessionId, async () => act(await this.#stored()));
  }

  #enqueue<Result>(sessionId: string, act: () => Promise<Result>): Promise<Result> {
    const result = (this.#lastRequests.get(sessionId) ?? Promise.resolve()).then(act);
    const forget = () => this.#lastRequests.get(sessionId) === settled && this.#lastRequests.delete(sessionId);
    const settled: Promise<unknown> = result.then(forget, forget);
    this.#lastRequests.set(sessionId, settled);
    return result;
  }
}
