import { randomUUID } from "node:crypto";
import type { ServerParams } from "../../codex/protocol.js";
import type { SessionThread } from "../threads/session-thread.js";
import type { ToolCall } from "../updates.js";
import {
  type Approval,
  commandApproval,
  fileApproval,
  isMcpToolApproval,
  mcpToolApproval,
  permissionsApproval,
} from "./approvals.js";
import { type FormAnswer, questionForm, toForm } from "./forms.js";
import type { QuestionBody, ServerRequest } from "./question.js";

export type Elicited = { action: "accept"; content: FormAnswer } | { action: "decline" | "cancel" };

/** How one of Codex's requests is put to the user, and what the answer means to Codex. */
export type Inquiry = { approval: Approval<unknown> } | { body: QuestionBody; resultOf(answer: Elicited): unknown };

export function inquiryFor(
  { method, params }: ServerRequest,
  thread: SessionThread,
  isSessionsServer: (name: string) => boolean,
): Inquiry {
  const running = (itemId: string) => thread.timeline.openToolCalls(({ id }) => id === itemId)[0];
  switch (method) {
    case "item/commandExecution/requestApproval":
      return { approval: commandApproval(params, running(params.itemId), thread.projection.cwd) };
    case "item/fileChange/requestApproval":
      return { approval: fileApproval(params, running(params.itemId)) };
    case "item/permissions/requestApproval":
      return { approval: permissionsApproval(params) };
    case "item/tool/requestUserInput":
      return modelQuestions(params);
    case "mcpServer/elicitation/request":
      if (!isMcpToolApproval(params)) return elicitation(params);
      return { approval: mcpToolApproval(params, mcpCallOf(thread, params), !isSessionsServer(params.serverName)) };
    default:
      return notShown(`this client does not serve ${method}`);
  }
}

function notShown(whyNotShown: string, message?: string): Inquiry {
  return { body: { type: "raw", whyNotShown, message }, resultOf: () => undefined };
}

function modelQuestions({ questions }: ServerParams<"item/tool/requestUserInput">): Inquiry {
  const { message, form, answersTo } = questionForm(questions);
  if (questions.some(({ isSecret }) => isSecret)) return notShown("a form must not ask for a secret", message);
  const choices = questions.map(({ id, question, options }) => ({ id, question, choices: options ?? [] }));
  const multipleChoice = choices.every((one) => one.choices.length > 0) ? choices : undefined;
  return {
    body: { type: "form", subject: "the model's questions", message, form, multipleChoice },
    resultOf: (answer) =>
      answer.action === "accept"
        ? { answers: Object.fromEntries(questions.map(({ id }) => [id, { answers: answersTo(id, answer.content) }])) }
        : undefined,
  };
}

function elicitation(params: ServerParams<"mcpServer/elicitation/request">): Inquiry {
  const subject = `the ${params.mode === "url" ? "link" : "form"} from the MCP server ${params.serverName}`;
  if (params.mode === "url") {
    const { url, elicitationId } = params;
    return {
      body: { type: "link", subject, message: `${params.serverName}: ${params.message}`, url, elicitationId },
      resultOf: ({ action }) => ({ action, content: null, _meta: null }),
    };
  }
  const form = params.mode === "form" ? toForm(params.requestedSchema) : undefined;
  const message = `${params.serverName}: ${"message" in params ? params.message : "no text"}`;
  if (!form) return notShown(`this client cannot show ${subject}`, message);
  return {
    body: { type: "form", subject, message, form },
    resultOf: (answer) => ({ content: null, ...answer, _meta: null }),
  };
}

/** The request names no item. Where several calls to the server are running, none is guessed. */
function mcpCallOf({ timeline }: SessionThread, params: ServerParams<"mcpServer/elicitation/request">): ToolCall {
  const { serverName, _meta } = params;
  const calls = timeline.openToolCalls((item) => item.type === "mcpToolCall" && item.server === serverName);
  if (calls.length === 1 && calls[0]) return calls[0];
  return { type: "tool", id: randomUUID(), title: `Call ${serverName}`, kind: "other", rawInput: _meta };
}
