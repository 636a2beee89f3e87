import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors.js";
import { onAbort } from "../../base/waiting.js";
import { validate } from "../../codex/schema.js";
import type { Context } from "../context.js";
import { notice } from "../projection/notices.js";
import type { Conversation } from "../session/conversation.js";
import type { Approval } from "./approvals.js";
import { answerSchema, type Form, type FormAnswer } from "./forms.js";

export type Reply =
  { kind: "answered"; answer: unknown } | { kind: "failed"; error: unknown } | { kind: "withdrawn" | "expired" };

type Elicited = { action: "accept"; content: FormAnswer } | { action: "decline" | "cancel" };

/** One thing that a thread asks of its user. Only an explicit, offered answer ever grants anything. */
export class Asking {
  constructor(
    private readonly context: Context,
    private readonly conversation: Conversation,
    /** Aborts when Codex no longer wants the answer. */
    private readonly unwanted: AbortSignal | undefined,
    private readonly blocksWork = true,
  ) {}

  /** Sends a request to the client, and withdraws it when it is cancelled or takes too long. */
  ask(subject: string, send: (signal: AbortSignal) => Promise<unknown>): Promise<Reply> {
    const seconds = this.context.flags.interactionTimeoutSeconds;
    return this.conversation.ask(this.blocksWork, async (withdrawal) => {
      const { signal } = withdrawal;
      const stopListening = onAbort(this.unwanted, () => withdrawal.abort());
      const timer = setTimeout(() => withdrawal.abort("expired"), seconds * 1000);
      try {
        signal.throwIfAborted();
        this.conversation.placement.outlet.flush();
        const answer = await send(signal);
        signal.throwIfAborted();
        return { kind: "answered", answer };
      } catch (error) {
        if (!signal.aborted) return { kind: "failed", error };
        if (signal.reason !== "expired") return { kind: "withdrawn" };
        const why = `${subject} had no answer within ${seconds} s (--interaction-timeout-seconds).`;
        this.conversation.notify(notice("error", "Refused, because nobody answered in time", why));
        return { kind: "expired" };
      } finally {
        clearTimeout(timer);
        stopListening();
      }
    });
  }

  async approve<Answer>(approval: Approval<Answer>, stopTurn: () => void): Promise<Answer> {
    const { conversation } = this;
    const { sessionId, present = (call) => call } = conversation.placement;
    const { title, grants, declineId = "decline", _meta } = approval;
    // Some requests belong to no running item, and the client still needs a tool call to show.
    // It gets a new id, since the request's own may name a call that has ended.
    const isOwnCall = conversation.timeline.openToolCalls(({ id }) => id === approval.toolCall.id).length === 0;
    const toolCall = isOwnCall ? { ...approval.toolCall, id: randomUUID() } : approval.toolCall;
    if (isOwnCall) conversation.send({ ...toolCall, status: "pending" });

    const offered = grants.map(({ optionId, kind, name }) => ({ optionId, kind, name }));
    const options = [
      ...offered.filter(({ kind }) => kind.startsWith("allow")),
      { optionId: declineId, kind: "reject_once", name: "Refuse, and let Codex go on" },
      { optionId: "cancel", kind: "reject_once", name: "Refuse, and stop" },
      ...offered.filter(({ kind }) => !kind.startsWith("allow")),
    ];
    const description = approval.details.filter(Boolean).join("\n\n") || undefined;
    const request = {
      sessionId,
      title,
      description,
      toolCall: present({ ...toolCall, status: undefined }),
      options,
      _meta,
    };
    const reply = await this.ask(`"${title}"`, (signal) => this.context.client.requestPermission(request, signal));
    if (reply.kind === "failed") this.tellFailure("the editor could not ask", reply.error);

    const { outcome } = (reply.kind === "answered" ? (reply.answer ?? {}) : {}) as {
      outcome?: Record<string, unknown>;
    };
    const chosenId = outcome?.outcome === "selected" ? outcome.optionId : undefined;
    const grant = grants.find(({ optionId }) => optionId === chosenId);
    if (isOwnCall)
      conversation.send({
        type: "tool",
        id: toolCall.id,
        status: grant?.kind.startsWith("allow") ? "completed" : "failed",
      });
    if (grant) return grant.answer;
    if (reply.kind === "withdrawn") return approval.stop;
    if (chosenId !== "cancel" && outcome?.outcome !== "cancelled") return approval.decline;
    stopTurn();
    return approval.stop;
  }

  /** Shows a form or a link. An answer that does not fit the form counts as none. */
  async elicit(
    request: { message: string } & ({ form: Form } | { url: string; elicitationId: string }),
  ): Promise<Elicited> {
    const { sessionId } = this.conversation.placement;
    const { message } = request;
    const params =
      "form" in request ? { mode: "form", message, requestedSchema: request.form } : { mode: "url", ...request };
    const send = (signal: AbortSignal) =>
      this.context.client.request("elicitation/create", { sessionId, ...params }, signal);
    const reply = await this.ask("A question", send);
    if (reply.kind === "failed") this.tellFailure("the editor could not ask", reply.error);
    const { action, content } = (reply.kind === "answered" ? (reply.answer ?? {}) : {}) as Record<string, unknown>;
    if (action !== "accept") return { action: action === "decline" ? action : "cancel" };
    if (!("form" in request)) return { action, content: {} };
    try {
      return { action, content: await validate<FormAnswer>(answerSchema(request.form), content ?? {}, "The answer") };
    } catch (error) {
      this.tellFailure("the answer does not fit the form", error);
      return { action: "cancel" };
    }
  }

  tellFailure(reason: string, error?: unknown): void {
    this.conversation.notify(
      notice("error", `Refused, because ${reason}`, error === undefined ? undefined : messageOf(error)),
    );
  }
}
