import { randomUUID } from "node:crypto";
import type { HandlerContext } from "../../codex/connection/server-requests.js";
import type { AsyncUserInputQuestion } from "../../codex/generated/protocol.js";
import type { ServerMethod, ServerParams, ServerResult } from "../../codex/protocol.js";
import { RpcError } from "../../rpc/errors.js";
import type { Context } from "../context.js";
import { callBack, passedOn, prefersRaw } from "../extensions/callbacks.js";
import type { Conversation } from "../session/conversation.js";
import type { ToolCall } from "../update.js";
import {
  type Approval,
  commandApproval,
  editorEditApproval,
  fileApproval,
  isMcpToolApproval,
  mcpToolApproval,
  permissionsApproval,
} from "./approvals.js";
import { Asking } from "./asking.js";
import { questionForm, toForm, toQuestions } from "./forms.js";

export type ServerRequest = { [M in ServerMethod]: { method: M; params: ServerParams<M> } }[ServerMethod];

interface InteractionOwner {
  id: string;
  stop(conversation: Conversation): void;
  isClientsServer(name: string): boolean;
  /** Sends the user's answer to the model as a message. */
  reply(text: string): void;
}

/** Stands in for an answer when standard ACP cannot carry the request. */
class Unsupported {
  constructor(readonly reason: string) {}
}

/** Brings what Codex asks during a session to the user, by the best way that the client offers. */
export class Interactions {
  constructor(
    private readonly context: Context,
    private readonly owner: InteractionOwner,
  ) {}

  /** Returns Codex's answer, or `undefined` for a plain refusal. */
  async answer(
    conversation: Conversation,
    request: ServerRequest,
    { signal, requestId }: HandlerContext,
  ): Promise<unknown> {
    const { method, params } = request;
    // A request can cross the interrupt, and nothing would then withdraw it.
    if ("turnId" in params && conversation.hasStopped(params.turnId)) return undefined;
    const asking = new Asking(this.context, conversation, signal, method !== "item/tool/call");
    if (this.context.flags.editorFiles && method === "item/fileChange/requestApproval") return undefined;
    if (!prefersRaw(this.context, method)) {
      const answer = await this.#askInAcp(asking, conversation, request);
      if (!(answer instanceof Unsupported)) return answer;
      if (!this.context.client.features.codex?.serverRequests) {
        asking.tellFailure(answer.reason);
        if (method === "item/tool/call") return undefined;
        throw new RpcError({ code: -32601, message: `Not asked, because ${answer.reason}.` });
      }
    }
    const reply = await asking.ask(method, (withdrawn) =>
      callBack(this.context, this.owner.id, requestId, request, withdrawn),
    );
    if (reply.kind === "failed") throw passedOn(reply.error);
    return reply.kind === "answered" ? reply.answer : undefined;
  }

  approveEdit(conversation: Conversation, call: ToolCall, signal: AbortSignal): Promise<boolean> {
    return new Asking(this.context, conversation, signal).approve(editorEditApproval(call), () =>
      this.owner.stop(conversation),
    );
  }

  /** The model has asked without waiting. Its questions are in its message, and a prompt answers them just as well. */
  askAsynchronously(conversation: Conversation, asked: AsyncUserInputQuestion[], turnEnded: Promise<void>): void {
    const { forms, unpromptedWork } = this.context.client.features;
    if (!forms || asked.length === 0) return;
    // An answer after the turn would start another, which such a client could not follow.
    const tooLate = new AbortController();
    if (!unpromptedWork) void turnEnded.then(() => tooLate.abort());
    const questions = toQuestions(asked);
    const { message, form, answersTo } = questionForm(questions);
    const passOn = async () => {
      const elicited = await new Asking(this.context, conversation, tooLate.signal, false).elicit({ message, form });
      if (elicited.action !== "accept") return;
      const lines = questions.flatMap(({ id, question }) =>
        answersTo(id, elicited.content).map((text) => `${question}\n${text}`),
      );
      if (lines.length > 0) this.owner.reply(lines.join("\n\n"));
    };
    passOn().catch((error) => this.context.log.write("error", `An answer was not passed on: ${error}`));
  }

  async #askInAcp(asking: Asking, conversation: Conversation, { method, params }: ServerRequest): Promise<unknown> {
    const approve = <Answer>(approval: Approval<Answer>) =>
      asking.approve(approval, () => this.owner.stop(conversation));
    const shown = (itemId: string) => conversation.timeline.openToolCalls(({ id }) => id === itemId)[0];
    switch (method) {
      case "item/commandExecution/requestApproval":
        return approve(commandApproval(params, shown(params.itemId), conversation.projection.cwd));
      case "item/fileChange/requestApproval":
        return approve(fileApproval(params, shown(params.itemId)));
      case "item/permissions/requestApproval":
        return approve(permissionsApproval(params));
      case "item/tool/requestUserInput":
        return this.#askQuestions(asking, params);
      case "mcpServer/elicitation/request":
        return isMcpToolApproval(params)
          ? approve(
              mcpToolApproval(params, mcpCallOf(conversation, params), !this.owner.isClientsServer(params.serverName)),
            )
          : this.#elicit(asking, params);
      default:
        return new Unsupported(`this client does not serve ${method}`);
    }
  }

  async #askQuestions(asking: Asking, { questions }: ServerParams<"item/tool/requestUserInput">) {
    if (questions.some(({ isSecret }) => isSecret)) return new Unsupported("a form must not ask for a secret");
    if (!this.context.client.features.forms) return new Unsupported("this client cannot show the model's questions");
    const { message, form, answersTo } = questionForm(questions);
    const elicited = await asking.elicit({ message, form });
    if (elicited.action !== "accept") return undefined;
    return {
      answers: Object.fromEntries(questions.map(({ id }) => [id, { answers: answersTo(id, elicited.content) }])),
    };
  }

  async #elicit(
    asking: Asking,
    params: ServerParams<"mcpServer/elicitation/request">,
  ): Promise<ServerResult<"mcpServer/elicitation/request"> | Unsupported> {
    const { forms, urls } = this.context.client.features;
    const server = `the MCP server ${params.serverName}`;
    if (params.mode === "url") {
      if (!urls) return new Unsupported(`this client cannot open the link from ${server}`);
      const { url, elicitationId } = params;
      const { action } = await asking.elicit({
        message: `${params.serverName}: ${params.message}`,
        url,
        elicitationId,
      });
      return { action, content: null, _meta: null };
    }
    const form = params.mode === "form" && forms ? toForm(params.requestedSchema) : undefined;
    if (!form || params.mode !== "form") return new Unsupported(`this client cannot show the form from ${server}`);
    const elicited = await asking.elicit({ message: `${params.serverName}: ${params.message}`, form });
    return { action: elicited.action, content: elicited.action === "accept" ? elicited.content : null, _meta: null };
  }
}

/** The request names no item. Where several calls to the server are running, none is guessed. */
function mcpCallOf(conversation: Conversation, params: ServerParams<"mcpServer/elicitation/request">): ToolCall {
  const { serverName, _meta } = params;
  const calls = conversation.timeline.openToolCalls(
    (item) => item.type === "mcpToolCall" && item.server === serverName,
  );
  if (calls.length === 1 && calls[0]) return calls[0];
  return { type: "tool", id: randomUUID(), title: `Call ${serverName}`, kind: "other", rawInput: _meta };
}
