import { type Deferred, deferred, settlesWithin } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import type { Thread as ThreadInfo, Turn } from "../../codex/generated/protocol.js";
import { interruptTurn, terminateCommands } from "../../codex/thread/stopping.js";
import type { Context } from "../context.js";
import { isUnknownThread } from "../errors.js";
import type { Update } from "../update.js";
import { Conversation, type Placement } from "./conversation.js";
import { foldedPlacement } from "./folded-outlet.js";
import { type Outcome, outcomeOfTurn } from "./outcome.js";

/** Codex's own limit on nesting is far lower. This one only ends a walk up a corrupt chain. */
const MAX_DEPTH = 32;
const STOP_GRACE_MS = 3_000;

export interface Subagent {
  info: ThreadInfo;
  parent: Conversation;
  conversation: Conversation;
  turn?: { rootTurnId: string | null; ended: Deferred<void> };
}

/** A session's subagents, at every depth. A thread counts as one only after Codex has confirmed its ancestry. */
export class Subagents {
  readonly #byId = new Map<string, Subagent>();
  readonly #byParentId = new Map<string, Subagent[]>();

  constructor(
    private readonly context: Context,
    private readonly root: () => Conversation,
  ) {}

  get(threadId: string): Subagent | undefined {
    return this.#byId.get(threadId);
  }

  /** Ancestors come before their descendants. */
  all(): Subagent[] {
    return [...this.#byId.values()];
  }

  busyChildrenOf(threadId: string): string[] {
    const isBusy = ({ conversation }: Subagent) => conversation.isWorking || conversation.background.length > 0;
    return (this.#byParentId.get(threadId) ?? []).filter(isBusy).map(({ info }) => info.id);
  }

  /** Announces a thread and its ancestors, if they descend from this session. */
  async verify(threadId: string): Promise<boolean> {
    if (this.#byId.has(threadId)) return true;
    const lineage = await lineageOf(this.context, threadId, (id) => id === this.root().threadId || this.#byId.has(id));
    for (const info of lineage ?? []) this.adopt(info);
    return lineage !== undefined;
  }

  /** The thread's parent must be this session or a subagent of it. */
  adopt(info: ThreadInfo): void {
    if (this.#byId.has(info.id)) return;
    const parent = this.#byId.get(info.parentThreadId ?? "")?.conversation ?? this.root();
    const conversation = new Conversation({
      threadId: info.id,
      placement: this.#place(info, parent),
      projection: { cwd: info.cwd },
      log: this.context.log,
      subagents: this,
      onState: (state) => {
        this.#tellParent(parent, { type: "subagent", sessionId: info.id, state });
        parent.report();
      },
    });
    const subagent = { info, parent, conversation };
    this.#byId.set(info.id, subagent);
    this.#byParentId.set(parent.threadId, [...(this.#byParentId.get(parent.threadId) ?? []), subagent]);
    this.announce(subagent);
  }

  announce({ info, parent }: Subagent): void {
    const description = info.agentRole ?? undefined;
    this.#tellParent(parent, { type: "subagent", sessionId: info.id, title: nameOf(info), description, cwd: info.cwd });
  }

  /** Tells a client that resumes without history of every subagent, stored ones included. */
  async announceAll(): Promise<void> {
    for (const subagent of this.all()) this.announce(subagent);
    const { codex, client } = this.context;
    if (!client.features.subagents) return;
    const params = { ancestorThreadId: this.root().threadId, limit: 100 };
    for await (const { id } of codex.list("thread/list", params)) await this.verify(id);
  }

  /** Leaves out references to threads that the client has not been told of, such as those of a fork's source. */
  withKnownSessions(update: Update): Update {
    if (update.type !== "tool" || !update.content) return update;
    const content = update.content.filter((part) => part.type !== "session" || this.#byId.has(part.sessionId));
    return { ...update, content };
  }

  observe(subagent: Subagent, event: CodexEvent): void {
    const { conversation } = subagent;
    conversation.observe(event);
    if (event.method === "turn/started") {
      subagent.turn = { rootTurnId: event.params.turn.rootTurnId, ended: deferred() };
      conversation.begin();
    } else if (event.method === "turn/completed") {
      conversation.endTurn(event.params.turn);
      this.#endTurn(subagent, outcomeOfTurn(event.params.turn));
    } else if (event.method === "thread/closed") {
      this.#end(subagent, { stopReason: "cancelled" });
    }
  }

  /** Shows how a subagent's turn has fared while the connection was down. */
  catchUp(subagent: Subagent, turn: Turn): void {
    const { conversation } = subagent;
    conversation.begin();
    conversation.timeline.catchUp(turn);
    if (turn.status === "inProgress") return;
    conversation.endTurn(turn);
    this.#endTurn(subagent, outcomeOfTurn(turn));
  }

  /** Stops a subagent's turn, its commands, and the subagents that work for it. What earlier turns left goes on. */
  stop(subagent: Subagent): Promise<void> {
    return this.context.codex.unlessFrozen(this.#stopFrom(subagent, subagent.turn?.rootTurnId));
  }

  /** Parents go first, since one that still runs could start another child. */
  async #stopFrom(subagent: Subagent, rootTurnId: string | null | undefined): Promise<void> {
    if (subagent.turn?.rootTurnId === rootTurnId) await this.#stopTurn(subagent);
    const children = this.#byParentId.get(subagent.info.id) ?? [];
    await Promise.all(children.map((child) => this.#stopFrom(child, rootTurnId)));
  }

  async #stopTurn({ info, conversation, turn }: Subagent): Promise<void> {
    if (!turn) return;
    const request = this.context.codex.request.bind(this.context.codex);
    const earlier = conversation.timeline.backgroundCommands;
    const endCommands = () => terminateCommands(request, info.id, (itemId) => !earlier.includes(itemId));
    const interrupted = interruptTurn(request, info.id);
    conversation.withdrawQuestions();
    await interrupted;
    await endCommands();
    await settlesWithin(turn.ended.promise, STOP_GRACE_MS);
    // A command may have been starting during the first look.
    await endCommands();
  }

  /** Interrupting a turn stops the subagents that work for it. This follows them until they have said so. */
  async seeOff(rootTurnId: string | undefined, interrupted: Promise<unknown>): Promise<void> {
    const stopping = () => this.all().filter(({ turn }) => turn && turn.rootTurnId === rootTurnId);
    for (const { conversation } of stopping()) conversation.withdrawQuestions();
    await interrupted;
    await settlesWithin(Promise.all(stopping().map(({ turn }) => turn?.ended.promise)), STOP_GRACE_MS);
  }

  /** Reports the end of all their work, deepest first, because Codex has gone or the session is closing. */
  endAll(outcome: Outcome): void {
    for (const subagent of this.all().reverse()) this.#end(subagent, outcome);
  }

  close(): void {
    for (const { conversation } of this.#byId.values()) conversation.close();
  }

  #end(subagent: Subagent, outcome: Outcome): void {
    subagent.conversation.timeline.endAll(outcome.stopReason === "error" ? "failed" : "cancelled");
    this.#endTurn(subagent, outcome);
    subagent.conversation.report();
  }

  #endTurn(subagent: Subagent, outcome: Outcome): void {
    if (!subagent.turn) return;
    subagent.turn.ended.resolve();
    subagent.turn = undefined;
    subagent.conversation.end(outcome);
  }

  #tellParent(parent: Conversation, update: Update): void {
    if (this.context.client.features.subagents) parent.send(update);
  }

  #place(info: ThreadInfo, parent: Conversation): Placement {
    const { client } = this.context;
    if (!client.features.subagents) return foldedPlacement(this.root().placement, info.id, nameOf(info));
    const outlet = client.outlet(info.id);
    const send = (update: Update) => {
      // What a subagent is told comes from its parent, not from the user. It cannot be forked either.
      if (update.type === "message" && update.role === "user") {
        outlet.send({ type: "instruction", id: update.id, from: parent.threadId, content: update.content });
      } else if (update.type !== "cursor") outlet.send(update);
    };
    return { sessionId: info.id, outlet: { send, flush: () => outlet.flush(), close: () => outlet.close() } };
  }
}

/** The threads from just below a known ancestor down to this one, or `undefined` if it has no such ancestor. */
export async function lineageOf(
  { codex }: Pick<Context, "codex">,
  threadId: string,
  isKnown: (threadId: string) => boolean,
): Promise<ThreadInfo[] | undefined> {
  const lineage: ThreadInfo[] = [];
  try {
    for (let id: string | null = threadId; id && lineage.length < MAX_DEPTH; id = lineage[0]?.parentThreadId ?? null) {
      if (isKnown(id)) return lineage;
      lineage.unshift((await codex.request("thread/read", { threadId: id })).thread);
    }
  } catch (error) {
    if (!isUnknownThread(error)) throw error;
  }
  return undefined;
}

function nameOf({ agentNickname, agentRole }: ThreadInfo): string {
  return agentNickname ?? agentRole ?? "Subagent";
}
