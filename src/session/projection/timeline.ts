import { type Deferred, deferred } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import type { ThreadItem, Turn } from "../../codex/generated/protocol.js";
import { type Append, type FileChange, type ToolCall, textBlock, textContent, type Update } from "../updates.js";
import { Citations } from "./citations.js";
import { type ItemOf, messageIdOf, type ProjectionContext, projectItem, THOUGHT_SEPARATOR } from "./items.js";
import { typedInputRow } from "./notices.js";
import { againstTurnDiff } from "./overwrites.js";
import { StreamedText } from "./streamed-text.js";

/** Codex may report an item again soon after it has ended for us. That many are recognised. */
const REMEMBERED_ITEMS = 1024;
const STEP_STATUS = { pending: "pending", inProgress: "in_progress", completed: "completed" } as const;

interface OpenItem {
  item: ThreadItem;
  streamed: StreamedText;
  /** The part of a reasoning item that is streaming. */
  part?: string;
  /** For an answer. */
  citations?: Citations;
  isBackground?: boolean;
  ended?: Deferred<void>;
  /** Set for a patch that has been compared with the disk, which is more than Codex's final account tells. */
  comparedChanges?: FileChange[];
}

/** Turns one thread's items into updates, and sees to it that everything that starts also ends. */
export class Timeline {
  readonly #open = new Map<string, OpenItem>();
  readonly #ended = new Set<string>();
  #review: "none" | "awaitingPrompt" | "running" = "none";
  #lastTurnId: string | undefined;
  /** The latest patch, if it was applied without having been compared with the disk. */
  #uncompared: ItemOf<"fileChange"> | undefined;

  constructor(
    private readonly context: ProjectionContext,
    private readonly send: (update: Update) => void,
  ) {}

  /** The commands that outlived their turn. */
  get backgroundCommands(): string[] {
    return [...this.#open.values()].filter(({ isBackground }) => isBackground).map(({ item }) => item.id);
  }

  /** Resolves when the commands that this turn is running have been shown as ended. */
  commandsEnded(): Promise<unknown> {
    const running = [...this.#open.values()].filter(
      ({ item, isBackground }) => item.type === "commandExecution" && item.processId && !isBackground,
    );
    for (const open of running) open.ended ??= deferred();
    return Promise.all(running.map(({ ended }) => ended?.promise));
  }

  /** The running items that match, as the tool calls that the client has seen. */
  openToolCalls(matches: (item: ThreadItem) => boolean): ToolCall[] {
    const items = [...this.#open.values()].map(({ item }) => item).filter(matches);
    return items.flatMap((item) => projectItem(item, false, this.context)).filter((update) => update.type === "tool");
  }

  /** Shows a waiting patch anew, with the changes that `compare` makes of its own. */
  async comparePatch(id: string, compare: (changes: FileChange[]) => Promise<FileChange[]>): Promise<void> {
    const item = this.#open.get(id)?.item;
    if (item?.type !== "fileChange") return;
    const changes = await compare(item.changes);
    const open = this.#open.get(id);
    if (!open) return;
    open.comparedChanges = changes;
    if (changes.some(({ overwrites }) => overwrites)) this.#start({ ...item, changes });
  }

  observe({ method, params }: CodexEvent): void {
    switch (method) {
      case "item/agentMessage/delta":
        // A reviewer streams raw JSON. Its findings come afterwards, as a message of their own.
        if (this.#review === "none") this.#answer(params.itemId, params.delta);
        break;
      case "item/commandExecution/outputDelta":
        this.#append("terminal", params.itemId, params.delta);
        break;
      case "item/reasoning/summaryTextDelta":
        this.#think(params.itemId, `summary ${params.summaryIndex}`, params.delta);
        break;
      case "item/reasoning/textDelta":
        this.#think(params.itemId, `content ${params.contentIndex}`, params.delta);
        break;
      case "item/plan/delta":
        this.#growPlan(params.itemId, params.delta);
        break;
      case "item/started":
        this.#start(params.item);
        break;
      case "item/completed":
        this.complete(params.item, params.turnId);
        break;
      case "item/fileChange/patchUpdated": {
        const item = this.#open.get(params.itemId)?.item;
        if (item?.type === "fileChange") this.#start({ ...item, changes: params.changes });
        break;
      }
      case "turn/diff/updated":
        this.#showOverwrites(params.diff);
        break;
      case "item/mcpToolCall/progress":
        if (this.#open.has(params.itemId)) {
          this.send({ type: "tool", id: params.itemId, content: [textContent(params.message)] });
        }
        break;
      case "item/commandExecution/terminalInteraction":
        // Without input, the model has only looked for more output.
        if (params.stdin) this.send(typedInputRow(params.stdin));
        break;
      case "turn/plan/updated": {
        const entries = params.plan.map(({ step, status }) => ({
          content: step,
          status: STEP_STATUS[status] ?? "pending",
          priority: "medium",
        }));
        this.send({ type: "checklist", entries });
        break;
      }
      case "error":
        if (params.willRetry) this.#retractUnfinishedText();
        break;
    }
  }

  /** Shows a finished item, whether it has just ended or comes from history. */
  complete(item: ThreadItem, turnId: string): void {
    if (this.#ended.has(item.id)) return;
    const open = this.#open.get(item.id);
    this.markShown(item.id);
    if (item.type === "enteredReviewMode") this.#review = "awaitingPrompt";
    else if (item.type === "exitedReviewMode") this.#review = "none";
    else if (item.type === "userMessage") return this.#completeUserMessage(item, turnId);
    else if (item.type === "fileChange") this.#uncompared = open?.comparedChanges ? undefined : item;

    const compared = open?.comparedChanges && { ...item, changes: open.comparedChanges };
    for (const update of projectItem(compared ?? item, true, this.context)) {
      if (open?.streamed.length) this.#sendUnstreamedPart(update, open.streamed);
      else this.send(update.type === "terminal" && open?.isBackground ? { ...update, cancellable: false } : update);
    }
  }

  /** Shows what a turn has finished while the connection to Codex was down. */
  catchUp({ id, items }: Turn, { onlyOpenItems = false } = {}): void {
    for (const item of items) {
      const hasEnded = !("status" in item) || item.status !== "inProgress";
      if (hasEnded && (!onlyOpenItems || this.#open.has(item.id))) this.complete(item, id);
    }
  }

  /** Closes the other background commands, which have ended without a word. */
  keepBackgroundCommands(ids: string[]): void {
    for (const [id, open] of this.#open) if (open.isBackground && !ids.includes(id)) this.#abandon(open, "failed");
  }

  /** Notes that the client has the item in its final form. */
  markShown(id: string): void {
    this.#open.get(id)?.ended?.resolve();
    this.#open.delete(id);
    this.#ended.add(id);
    if (this.#ended.size > REMEMBERED_ITEMS) this.#ended.delete(this.#ended.values().next().value as string);
  }

  /** Closes what a turn has left open. Its commands go on in the background, unless they have been stopped. */
  endTurn(how: "completed" | "failed" | "interrupted" | "stopped"): void {
    this.#review = "none";
    for (const open of this.#open.values()) {
      const { item } = open;
      if (open.isBackground) continue;
      // Without a process id, the command may still have been waiting for approval.
      if (item.type === "commandExecution" && how !== "stopped" && (how === "completed" || item.processId)) {
        open.isBackground = true;
        this.send({ type: "terminal", id: item.id, cancellable: true });
      } else {
        this.#abandon(open, how === "failed" ? "failed" : "cancelled");
      }
    }
  }

  /** Closes everything, because Codex has let go of the thread. */
  endAll(status: "failed" | "cancelled"): void {
    for (const open of this.#open.values()) this.#abandon(open, status);
  }

  /** The updates that show the running items, as far as they have come. */
  runningItems(): Update[] {
    return [...this.#open.values()].flatMap(({ item, streamed, isBackground }): Update[] => {
      const text = streamed.kept;
      if (text && (item.type === "agentMessage" || item.type === "reasoning")) {
        return [{ type: "message", role: roleOf(item), id: item.id, content: [textBlock(text)] }];
      }
      return (isText(item) ? [] : projectItem(item, false, this.context)).map((update) =>
        update.type === "terminal" ? { ...update, output: text, cancellable: isBackground } : update,
      );
    });
  }

  #start(item: ThreadItem): void {
    if (this.#ended.has(item.id) || item.type === "userMessage") return;
    this.#open.set(item.id, { streamed: new StreamedText(), ...this.#open.get(item.id), item });
    if (!isText(item)) for (const update of projectItem(item, false, this.context)) this.send(update);
  }

  #showOverwrites(turnDiff: string): void {
    const item = this.#uncompared;
    this.#uncompared = undefined;
    if (item?.status !== "completed" || !item.changes.some(({ kind }) => kind.type === "add")) return;
    const changes = againstTurnDiff(turnDiff, item.changes);
    if (!changes.some(({ overwrites }) => overwrites)) return;
    for (const update of projectItem({ ...item, changes }, true, this.context)) this.send(update);
  }

  #completeUserMessage(item: ItemOf<"userMessage">, turnId: string): void {
    // The prompt that Codex writes for its reviewer is not the user's.
    const isForReviewer = this.#review === "awaitingPrompt" && item.clientId === null;
    this.#review = isForReviewer ? "running" : "none";
    if (isForReviewer) return;
    for (const update of projectItem(item, true, this.context)) this.send(update);
    if (turnId !== this.#lastTurnId) this.send({ type: "cursor", id: turnId, beforeMessageId: messageIdOf(item) });
    this.#lastTurnId = turnId;
  }

  #append(to: Append["to"], id: string, text: string): void {
    const open = this.#open.get(id);
    if (!open || !text) return;
    open.streamed.add(text);
    const phase = open.item.type === "agentMessage" ? (open.item.phase ?? undefined) : undefined;
    this.send({ type: "append", to, id, text, phase });
  }

  #answer(id: string, text: string): void {
    const open = this.#open.get(id);
    if (!open) return;
    open.citations ??= new Citations(this.context.cwd);
    this.#append("agent", id, open.citations.push(text));
  }

  #think(id: string, part: string, text: string): void {
    const open = this.#open.get(id);
    if (!open) return;
    const separator = open.part === undefined || open.part === part ? "" : THOUGHT_SEPARATOR;
    open.part = part;
    this.#append("thought", id, separator + text);
  }

  /** Each update replaces the whole plan, so one is sent only when the plan has grown by a quarter. */
  #growPlan(id: string, text: string): void {
    const open = this.#open.get(id);
    if (open?.item.type !== "plan") return;
    open.streamed.add(text);
    if (open.streamed.length < open.item.text.length * 1.25) return;
    open.item = { ...open.item, text: open.streamed.kept };
    for (const update of projectItem(open.item, false, this.context)) this.send(update);
  }

  /** Deltas can miss the start or the end of an item, so its final form has the last word. */
  #sendUnstreamedPart(update: Update, streamed: StreamedText): void {
    if (update.type === "message" && update.role !== "user" && update.content[0]?.type === "text") {
      const text = streamed.remainderOf(update.content[0].text);
      if (text === undefined) this.send(update);
      else if (text) this.send({ type: "append", to: update.role, id: update.id, text, phase: update.phase });
    } else if (update.type === "terminal") {
      const { output = "", ...ending } = update;
      const { append, replace } = streamed.completion(output);
      if (append) this.send({ type: "append", to: "terminal", id: update.id, text: append });
      this.send({ ...ending, ...(replace !== undefined && { output: replace }), cancellable: false });
    } else {
      this.send(update);
    }
  }

  /** A retry streams the answer again under a new id. */
  #retractUnfinishedText(): void {
    for (const { item, streamed } of this.#open.values()) {
      if (item.type !== "agentMessage" && item.type !== "reasoning") continue;
      this.#open.delete(item.id);
      if (streamed.length > 0) this.send({ type: "message", role: roleOf(item), id: item.id, content: [] });
    }
  }

  #abandon({ item, citations }: OpenItem, status: "failed" | "cancelled"): void {
    const { id } = item;
    if (citations) this.#append("agent", id, citations.rest);
    this.markShown(id);
    for (const { type } of projectItem(item, false, this.context)) {
      if (type === "terminal") this.send({ type, id, exit: { code: null }, cancellable: false });
      else if (type === "tool" || type === "compaction") this.send({ type, id, status });
    }
  }
}

function isText({ type }: ThreadItem): boolean {
  return type === "agentMessage" || type === "reasoning" || type === "plan";
}

function roleOf({ type }: ItemOf<"agentMessage" | "reasoning">): "agent" | "thought" {
  return type === "agentMessage" ? "agent" : "thought";
}
