import { isRecord } from "../../base/json.js";
import type { RpcErrorBody } from "../../rpc/errors.js";
import type { ServerMethod, ServerResult } from "../protocol.js";

export type Reply = { result: unknown } | { error: RpcErrorBody };

interface AnswerRule<Answer> {
  /** Grants nothing, and lets the turn go on. */
  refuse(why: string): Answer;
  accepts(answer: Record<string, unknown>): boolean;
}

const DECISIONS: unknown[] = ["accept", "acceptForSession", "decline", "cancel"];
const AMENDMENTS = ["acceptWithExecpolicyAmendment", "applyNetworkPolicyAmendment"];
const ELICITATION_ACTIONS: unknown[] = ["accept", "decline", "cancel"];

const LEGACY_APPROVAL: AnswerRule<ServerResult<"execCommandApproval">> = {
  refuse: (rejection) => ({ decision: { denied: { rejection } } }),
  accepts: ({ decision }) => typeof decision === "string" || isRecord(decision),
};

const RULES: { [M in ServerMethod]?: AnswerRule<ServerResult<M>> } = {
  "item/commandExecution/requestApproval": {
    refuse: () => ({ decision: "decline" }),
    accepts: ({ decision }) =>
      isRecord(decision) ? AMENDMENTS.some((kind) => isRecord(decision[kind])) : DECISIONS.includes(decision),
  },
  "item/fileChange/requestApproval": {
    refuse: () => ({ decision: "decline" }),
    accepts: ({ decision }) => DECISIONS.includes(decision),
  },
  "item/permissions/requestApproval": {
    refuse: () => ({ permissions: {}, scope: "turn" }),
    accepts: ({ permissions }) => isRecord(permissions),
  },
  "item/tool/requestUserInput": {
    refuse: () => ({ answers: {} }),
    accepts: ({ answers }) =>
      isRecord(answers) && Object.values(answers).every((one) => isRecord(one) && Array.isArray(one.answers)),
  },
  "mcpServer/elicitation/request": {
    refuse: () => ({ action: "decline", content: null, _meta: null }),
    accepts: ({ action }) => ELICITATION_ACTIONS.includes(action),
  },
  "item/tool/call": {
    refuse: (text) => ({ success: false, contentItems: [{ type: "inputText", text }] }),
    accepts: ({ success }) => typeof success === "boolean",
  },
  applyPatchApproval: LEGACY_APPROVAL,
  execCommandApproval: LEGACY_APPROVAL,
};

function ruleOf(method: string): AnswerRule<unknown> | undefined {
  return Object.hasOwn(RULES, method) ? RULES[method as ServerMethod] : undefined;
}

export function refusal(method: string, why: string): Reply {
  const rule = ruleOf(method);
  return rule ? { result: rule.refuse(why) } : { error: { code: -32601, message: why } };
}

/** Whether a handler's value has the shape of an answer. What Codex would make of any other is unknown. */
export function isAnswer(method: string, value: unknown): boolean {
  return isRecord(value) && (ruleOf(method)?.accepts(value) ?? true);
}
