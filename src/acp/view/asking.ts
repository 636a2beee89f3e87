import { onAbort } from "../../base/waiting.js";
import type { Answer, Closure, Question } from "../../session/questions/question.js";
import type { Session } from "../../session/session.js";
import type { Client } from "../client.js";
import { callBack, passedOn, selects } from "../codex-extension.js";
import { buttonsFor } from "./buttons.js";
import { askWithButtons } from "./multiple-choice.js";
import type { Placement } from "./placement.js";

interface Asker {
  session: Session;
  client: Client;
  placement: Placement;
  runEnded: AbortSignal;
}

/** Puts a session's question to the client, by the best way that it offers, and gives the session the answer. */
export async function ask(question: Question, asker: Asker): Promise<void> {
  const { session, client, placement, runEnded } = asker;
  const answer = (given: Answer) => session.answer(question.id, given);
  const { codex, unpromptedWork } = client.features;
  const { request, closed } = question;
  const reason = whyNotShown(question, client);
  const isRaw = request && codex?.serverRequests && (reason || selects(codex.rawServerRequests, request.method));
  // A harness that allows everything would pick an answer without reading it.
  const buttons =
    reason && !isRaw && question.type === "form" && client.profile.personAnswers && question.multipleChoice;
  // A question that the model does not wait for is in its message too, and a prompt answers it just as well.
  if (reason && !isRaw && !buttons)
    return answer(question.isAwaited ? { type: "unsupported", reason } : { type: "cancel" });
  // An answer after the turn would start another, which such a client could not follow.
  if (!question.isAwaited && !unpromptedWork) onAbort(runEnded, () => answer({ type: "cancel" }));
  try {
    if (question.type === "approval" && !isRaw) return answer(await approve(question, asker));
    if (buttons) return answer(await askWithButtons(buttons, { client, placement, closed }));
    placement.outlet.flush();
    if (isRaw) answer({ type: "raw", result: await callBack(client, session.id, request, closed) });
    else if (question.type === "form" || question.type === "link") answer(await elicit(question, asker));
  } catch (error) {
    answer(isRaw ? { type: "rawError", error: passedOn(error) } : { type: "failed", error });
  }
}

function whyNotShown(question: Question, { features }: Client): string | undefined {
  if (question.type === "raw") return question.whyNotShown;
  if (question.type === "form" && !features.forms) return `this client cannot show ${question.subject}`;
  return question.type === "link" && !features.urls ? `this client cannot open ${question.subject}` : undefined;
}

async function approve(
  question: Extract<Question, { type: "approval" }>,
  { session, client, placement }: Asker,
): Promise<Answer> {
  const { sessionId, outlet, present = (call) => call } = placement;
  const { title, description, toolCall, _meta, closed } = question;
  const options = buttonsFor(client.profile, question.options);
  // ACP can ask only about a tool call that the client has seen.
  if (!question.isRunning) {
    outlet.send({ ...toolCall, status: "pending" });
    onAbort(closed, () => {
      const closure = closed.reason as Closure;
      const chosen = options.find(({ optionId }) => closure.type === "option" && optionId === closure.optionId);
      outlet.send({ type: "tool", id: toolCall.id, status: chosen?.kind.startsWith("allow") ? "completed" : "failed" });
    });
  }
  outlet.flush();
  // A rule that answers for the user needs more than what the user is shown.
  const codex = client.features.codex && question.request && { request: question.request, cwd: session.settings.cwd };
  const request = {
    sessionId,
    title,
    description,
    toolCall: present({ ...toolCall, status: undefined }),
    options,
    _meta: codex ? { ..._meta, codex } : _meta,
  };
  const { outcome } = ((await client.requestPermission(request, closed)) ?? {}) as {
    outcome?: Record<string, unknown>;
  };
  const chosen = options.find(({ optionId }) => outcome?.outcome === "selected" && optionId === outcome.optionId);
  if (chosen) return { type: "option", optionId: chosen.optionId };
  return { type: outcome?.outcome === "cancelled" ? "cancel" : "decline" };
}

async function elicit(
  question: Extract<Question, { type: "form" | "link" }>,
  { client, placement }: Asker,
): Promise<Answer> {
  const how =
    question.type === "form"
      ? { mode: "form", requestedSchema: question.form }
      : { mode: "url", url: question.url, elicitationId: question.elicitationId };
  const params = { sessionId: placement.sessionId, message: question.message, ...how };
  const { action, content } = ((await client.request("elicitation/create", params, question.closed)) ?? {}) as Record<
    string,
    unknown
  >;
  return action === "accept" ? { type: action, content } : { type: action === "decline" ? action : "cancel" };
}
