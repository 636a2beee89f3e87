import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors.js";
import { deferred, onAbort } from "../../base/waiting.js";
import type { HandlerContext } from "../../codex/connection/server-requests.js";
import type { AsyncUserInputQuestion } from "../../codex/generated/protocol.js";
import { validate } from "../../codex/schema.js";
import { RpcError } from "../../rpc/errors.js";
import { notice } from "../projection/notices.js";
import type { SessionThread } from "../threads/session-thread.js";
import type { ToolCall } from "../updates.js";
import { type Approval, editorEditApproval, withModeSwitch } from "./approvals.js";
import { type Elicited, type Inquiry, inquiryFor } from "./codex-requests.js";
import { answerSchema, type FormAnswer, questionForm, toQuestions } from "./forms.js";
import type { Answer, ApprovalOption, Closure, Question, QuestionBody, ServerRequest } from "./question.js";

const STOP_OPTION = "cancel";
/** Codex tells the model that the user has rejected whatever is not approved. */
const NOBODY_ANSWERED =
  "Nobody answered your last request to the user in time. It was refused for that reason alone: the user has neither " +
  "seen nor rejected it, whatever the tool's result says. Do not work around it. Say what still needs an answer.";

interface QuestionsParts {
  timeoutSeconds: number | undefined;
  onAsked(question: Question): void;
  stop(thread: SessionThread): void;
  isSessionsServer(name: string): boolean;
  /** The way to stop asking about edits, if the session's mode has one. */
  modeSwitch(): (() => Promise<void>) | undefined;
  tellModel(thread: SessionThread, text: string): Promise<void>;
  /** Whether the question stays open, for another client to answer. */
  leavesToOthers(question: Question, closure: Closure): boolean;
}

interface Asking {
  thread: SessionThread;
  /** Aborts when the answer is no longer wanted. Without it, nothing waits for the answer. */
  unwanted?: AbortSignal;
  request?: Question["request"];
}

/** The approvals and forms that a session's threads are waiting for. Only an offered answer grants anything. */
export class Questions {
  readonly #open = new Map<string, { question: Question; close(closure: Closure): void }>();

  constructor(private readonly parts: QuestionsParts) {}

  get open(): Question[] {
    return [...this.#open.values()].map(({ question }) => question);
  }

  /** The first answer counts. */
  answer(questionId: string, answer: Answer): void {
    this.#open.get(questionId)?.close(answer);
  }

  withdraw(threads: SessionThread[]): void {
    for (const { question, close } of this.#open.values()) {
      if (threads.some(({ id }) => id === question.threadId)) close({ type: "withdrawn" });
    }
  }

  /** Returns the result for one of Codex's requests, or `undefined` for a plain refusal. */
  async handle(thread: SessionThread, request: ServerRequest, { signal, requestId }: HandlerContext): Promise<unknown> {
    // A request can cross the interrupt, and nothing would then withdraw it.
    if ("turnId" in request.params && thread.wasInterrupted(request.params.turnId)) return undefined;
    const inquiry = inquiryFor(request, thread, this.parts.isSessionsServer);
    if ("approval" in inquiry) inquiry.approval = this.#withOffers(inquiry.approval);
    const body = "approval" in inquiry ? approvalBody(inquiry.approval, thread) : inquiry.body;
    const closure = await this.#ask(body, { thread, unwanted: signal, request: { ...request, requestId } });
    if (closure.type === "raw") return closure.result;
    if (closure.type === "rawError") throw closure.error;
    if (closure.type === "unsupported" && request.method !== "item/tool/call") {
      throw new RpcError({ code: -32601, message: `Not asked, because ${closure.reason}.` });
    }
    if ("approval" in inquiry) return this.#decide(inquiry.approval, closure, thread);
    return inquiry.resultOf(await elicited(inquiry.body, closure, thread));
  }

  async approveEdit(thread: SessionThread, toolCall: ToolCall, unwanted: AbortSignal): Promise<boolean> {
    return this.confirm(thread, this.#withOffers(editorEditApproval(toolCall)), unwanted);
  }

  /** For a question of our own, which Codex has not asked. */
  async confirm(thread: SessionThread, approval: Approval<boolean>, unwanted: AbortSignal): Promise<boolean> {
    return this.#decide(approval, await this.#ask(approvalBody(approval, thread), { thread, unwanted }), thread);
  }

  /** For questions that the model has asked without waiting. Returns the user's answers as a message, if there are any. */
  async askWithoutBlocking(thread: SessionThread, asked: AsyncUserInputQuestion[]): Promise<string> {
    const questions = toQuestions(asked);
    const { message, form, answersTo } = questionForm(questions);
    const body = { type: "form", subject: "the model's questions", message, form } as const;
    const answer = await elicited(body, await this.#ask(body, { thread }), thread);
    if (answer.action !== "accept") return "";
    return questions
      .flatMap(({ id, question }) => answersTo(id, answer.content).map((text) => `${question}\n${text}`))
      .join("\n\n");
  }

  #ask(body: QuestionBody, { thread, unwanted, request }: Asking): Promise<Closure> {
    if (unwanted?.aborted) return Promise.resolve({ type: "withdrawn" });
    const { timeoutSeconds, onAsked } = this.parts;
    const closed = new AbortController();
    const result = deferred<Closure>();
    const isAwaited = unwanted !== undefined;
    const question = { ...body, id: randomUUID(), threadId: thread.id, isAwaited, request, closed: closed.signal };
    // A tool call waits for a program, not for the user.
    const blocks = Number(isAwaited && request?.method !== "item/tool/call");
    const close = (closure: Closure) => {
      if (this.parts.leavesToOthers(question, closure)) return;
      this.#open.delete(question.id);
      clearTimeout(timer);
      stopListening();
      thread.blockingQuestions -= blocks;
      // A withdrawn question belongs to work that is about to report its end.
      if (closure.type !== "withdrawn") thread.reportState();
      closed.abort(closure);
      const subject = body.type === "approval" ? `"${body.title}"` : "A question";
      if (closure.type === "expired") {
        refuse(
          thread,
          "nobody answered in time",
          `${subject} had no answer within ${timeoutSeconds} s (--interaction-timeout-seconds).`,
        );
      } else if (closure.type === "failed") refuse(thread, "the editor could not ask", closure.error);
      else if (closure.type === "unsupported") refuse(thread, closure.reason, wordingOf(body));
      const told = closure.type === "expired" ? this.parts.tellModel(thread, NOBODY_ANSWERED) : undefined;
      result.resolve(told?.then(() => closure) ?? closure);
    };
    const timer = timeoutSeconds && setTimeout(close, timeoutSeconds * 1000, { type: "expired" });
    const stopListening = onAbort(unwanted, () => close({ type: "withdrawn" }));
    this.#open.set(question.id, { question, close });
    thread.blockingQuestions += blocks;
    onAsked(question);
    thread.reportState();
    return result.promise;
  }

  #withOffers<Result>(approval: Approval<Result>): Approval<Result> {
    return this.parts.modeSwitch() ? withModeSwitch(approval) : approval;
  }

  async #decide<Result>(approval: Approval<Result>, closure: Closure, thread: SessionThread): Promise<Result> {
    const chosenId = closure.type === "option" ? closure.optionId : undefined;
    const grant = approval.grants.find(({ optionId }) => optionId === chosenId);
    if (grant?.effect === "switchMode") {
      const tellFailure = (error: unknown) =>
        thread.notify(notice("error", "The mode was not changed", messageOf(error)));
      await this.parts.modeSwitch()?.().catch(tellFailure);
    }
    if (grant) return grant.answer;
    if (closure.type === "withdrawn") return approval.stop;
    if (chosenId !== STOP_OPTION && closure.type !== "cancel") return approval.decline;
    this.parts.stop(thread);
    return approval.stop;
  }
}

function approvalBody(approval: Approval<unknown>, { timeline }: SessionThread): QuestionBody {
  const { title, toolCall, grants, details, declineId = "decline", refusalName, _meta } = approval;
  const offered = grants.map(({ answer: _, ...option }) => option);
  const refusals: ApprovalOption[] = refusalName
    ? [{ optionId: declineId, kind: "reject_once", name: refusalName, effect: "dismiss" }]
    : [
        { optionId: declineId, kind: "reject_once", name: "Refuse, and let Codex go on", effect: "refuse" },
        { optionId: STOP_OPTION, kind: "reject_once", name: "Refuse, and stop", effect: "stop" },
      ];
  const options: ApprovalOption[] = [
    ...offered.filter(({ kind }) => kind.startsWith("allow")),
    ...refusals,
    ...offered.filter(({ kind }) => !kind.startsWith("allow")),
  ];
  const description = details.filter(Boolean).join("\n\n") || undefined;
  const isRunning = timeline.openToolCalls(({ id }) => id === toolCall.id).length > 0;
  // The request's own id may name a call that has ended.
  const id = isRunning ? toolCall.id : randomUUID();
  return { type: "approval", title, description, toolCall: { ...toolCall, id }, isRunning, options, _meta };
}

/** What was to be asked, so that the user can still answer it with a prompt. */
function wordingOf(body: QuestionBody): string | undefined {
  if (body.type === "approval") return undefined;
  if (body.type !== "form" || !body.multipleChoice) return body.message;
  return body.multipleChoice
    .map(({ question, choices }) => `${question} (${choices.map(({ label }) => label).join(" / ")})`)
    .join("\n");
}

/** An answer that does not fit the form counts as none. */
async function elicited(
  body: Extract<Inquiry, { body: unknown }>["body"],
  closure: Closure,
  thread: SessionThread,
): Promise<Elicited> {
  if (closure.type !== "accept") return { action: closure.type === "decline" ? "decline" : "cancel" };
  if (body.type !== "form") return { action: "accept", content: {} };
  try {
    return {
      action: "accept",
      content: await validate<FormAnswer>(answerSchema(body.form), closure.content ?? {}, "The answer"),
    };
  } catch (error) {
    refuse(thread, "the answer does not fit the form", error);
    return { action: "cancel" };
  }
}

function refuse(thread: SessionThread, reason: string, cause?: unknown): void {
  thread.notify(notice("error", `Refused, because ${reason}`, cause === undefined ? undefined : messageOf(cause)));
}
