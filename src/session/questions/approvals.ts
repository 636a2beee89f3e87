import { isRecord } from "../../base/json.js";
import type {
  CommandExecutionApprovalDecision,
  FileChangeApprovalDecision,
  RequestPermissionProfile,
} from "../../codex/generated/protocol.js";
import { unwrapCommand } from "../../codex/items/script.js";
import type { ServerParams, ServerResult } from "../../codex/protocol.js";
import type { ToolCall } from "../updates.js";
import type { ApprovalOption } from "./question.js";

/** Something for the user to allow or refuse, with Codex's answer for each choice. */
export interface Approval<Answer> {
  title: string;
  details: Array<string | null | undefined | false>;
  toolCall: ToolCall;
  grants: Array<ApprovalOption & { answer: Answer }>;
  /** Refuses, and lets the turn go on. */
  decline: Answer;
  /** Refuses, for a turn that is being stopped. */
  stop: Answer;
  declineId?: string;
  /** Names the only refusal, for a question that no turn waits for. */
  refusalName?: string;
  _meta?: Record<string, unknown>;
}

const grant =
  (effect: ApprovalOption["effect"], kind = "allow_always") =>
  <Answer>(optionId: string, name: string, answer: Answer) => ({ optionId, kind, name, effect, answer });
const once = <Answer>(name: string, answer: Answer) => grant("once", "allow_once")("allow_once", name, answer);
const forSession = grant("session");
// Editors clip long labels, so each of these starts with its scope.
const forGood = grant("permanent");

/** Adds the choice of allowing an edit and no longer being asked about edits. */
export function withModeSwitch<Answer>(approval: Approval<Answer>): Approval<Answer> {
  const [allowed] = approval.grants;
  if (!allowed || approval.toolCall.kind !== "edit") return approval;
  const option = grant("switchMode")("allow_workspace_write", "Allow, and switch to workspace-write", allowed.answer);
  return { ...approval, grants: [...approval.grants, option] };
}

export function commandApproval(
  params: ServerParams<"item/commandExecution/requestApproval">,
  shown: ToolCall | undefined,
  sessionCwd: string,
): Approval<{ decision: CommandExecutionApprovalDecision }> {
  const { reason, cwd, networkApprovalContext: network, additionalPermissions, availableDecisions } = params;
  const command = params.command ? unwrapCommand(params.command) : undefined;
  const title = network
    ? `Allow network access to ${network.host}?`
    : params.kind === "writeStdin"
      ? "Send this input?"
      : "Run this command?";
  const grants = (availableDecisions ?? ["accept", "acceptForSession"]).flatMap((decision, index) => {
    const answer = { decision };
    if (decision === "accept") return once("Allow once", answer);
    if (decision === "acceptForSession") return forSession("allow_for_session", "Allow for this session", answer);
    if (typeof decision === "string") return [];
    if ("acceptWithExecpolicyAmendment" in decision) {
      const prefix = decision.acceptWithExecpolicyAmendment.execpolicy_amendment.join(" ");
      const name = `Always allow, in every session, commands that start with \`${prefix}\``;
      return forGood("accept_execpolicy_amendment", name, answer);
    }
    if (!("applyNetworkPolicyAmendment" in decision)) return [];
    const { host, action } = decision.applyNetworkPolicyAmendment.network_policy_amendment;
    if (action === "allow") return forGood(`allow_host_${index}`, `Always allow, in every session, ${host}`, answer);
    return grant("permanent", "reject_always")(
      `block_host_${index}`,
      `Always block, in every session, ${host}`,
      answer,
    );
  });
  return {
    title,
    details: [
      reason,
      cwd && cwd !== sessionCwd && `It runs in ${cwd}`,
      network && title,
      ...(additionalPermissions ? describePermissions(additionalPermissions) : []),
      sandboxWarning(params),
    ],
    // A summary such as "Read a.txt" will not do here: the user must see what is going to run.
    toolCall: {
      ...shown,
      type: "tool",
      id: shown?.id ?? params.approvalId ?? params.itemId,
      kind: "execute",
      title: command ?? title,
      rawInput: { command, cwd },
    },
    grants,
    decline: { decision: "decline" },
    stop: { decision: "cancel" },
  };
}

/** Codex gives a reason, if only an empty one, for a command that has asked to leave the sandbox. */
function sandboxWarning(params: ServerParams<"item/commandExecution/requestApproval">): string | undefined {
  if (params.kind === "writeStdin" || params.networkApprovalContext || params.additionalPermissions) return undefined;
  return typeof params.reason === "string"
    ? "It runs outside the sandbox, with all your rights."
    : "Once allowed, it may run outside the sandbox.";
}

export function fileApproval(
  {
    itemId,
    reason,
    grantRoot,
  }: Pick<ServerParams<"item/fileChange/requestApproval">, "itemId" | "reason" | "grantRoot">,
  shown: ToolCall | undefined,
): Approval<{ decision: FileChangeApprovalDecision }> {
  const scope = grantRoot ? `everything in ${grantRoot}` : "these files";
  return {
    title: `${shown?.title ?? "Edit files"}?`,
    details: [reason],
    toolCall: shown ?? { type: "tool", id: itemId, title: "Edit files", kind: "edit" },
    grants: [
      once("Allow once", { decision: "accept" }),
      forSession("allow_for_session", `Allow, for this session, edits to ${scope}`, { decision: "acceptForSession" }),
    ],
    decline: { decision: "decline" },
    stop: { decision: "cancel" },
  };
}

export function editorEditApproval(toolCall: ToolCall): Approval<boolean> {
  return {
    title: `${toolCall.title}?`,
    details: [],
    toolCall,
    grants: [once("Allow once", true)],
    decline: false,
    stop: false,
  };
}

export function permissionsApproval({
  itemId,
  reason,
  permissions,
}: ServerParams<"item/permissions/requestApproval">): Approval<ServerResult<"item/permissions/requestApproval">> {
  const granted = { network: permissions.network ?? undefined, fileSystem: permissions.fileSystem ?? undefined };
  const nothing = { permissions: {}, scope: "turn" } as const;
  return {
    title: "Grant more permissions?",
    details: [reason, ...describePermissions(permissions)],
    toolCall: { type: "tool", id: itemId, title: "Request more permissions", kind: "other", rawInput: permissions },
    grants: [
      once("Allow for this turn", { permissions: granted, scope: "turn" }),
      forSession("allow_for_session", "Allow for this session", { permissions: granted, scope: "session" }),
    ],
    decline: nothing,
    declineId: "reject_permissions",
    stop: nothing,
  };
}

type Elicitation = ServerParams<"mcpServer/elicitation/request">;

/** Codex asks about an MCP tool with an empty form, marked in `_meta`. */
export function isMcpToolApproval(params: Elicitation): params is Elicitation & { mode: "form" } {
  const isEmptyForm = params.mode === "form" && Object.keys(params.requestedSchema.properties).length === 0;
  return isEmptyForm && isRecord(params._meta) && params._meta.codex_approval_kind === "mcp_tool_call";
}

export function mcpToolApproval(
  { message, _meta }: Elicitation & { mode: "form" },
  toolCall: ToolCall,
  /** Codex can store a lasting grant only for a server in the user's configuration. */
  isConfigured: boolean,
): Approval<ServerResult<"mcpServer/elicitation/request">> {
  const offered = [isRecord(_meta) ? _meta.persist : []].flat();
  const accept = (persist?: string) =>
    ({ action: "accept", content: {}, _meta: persist ? { persist } : null }) as const;
  return {
    title: message,
    details: [message],
    toolCall,
    grants: [
      once("Allow once", accept()),
      ...(offered.includes("session")
        ? [forSession("allow_session", "Allow this tool for this session", accept("session"))]
        : []),
      ...(offered.includes("always") && isConfigured
        ? [forGood("allow_always", "Always allow this tool, in every session", accept("always"))]
        : []),
    ],
    decline: { action: "decline", content: null, _meta: null },
    stop: { action: "cancel", content: null, _meta: null },
    _meta: { is_mcp_tool_approval: true },
  };
}

function describePermissions({ network, fileSystem }: RequestPermissionProfile): string[] {
  const entries = fileSystem?.entries?.map(({ access, path }) => {
    const target =
      path.type === "path" ? path.path : path.type === "glob_pattern" ? path.pattern : JSON.stringify(path.value);
    return `File access (${access}): ${target}`;
  });
  const legacy = (["read", "write"] as const).flatMap((access) =>
    (fileSystem?.[access] ?? []).map((path) => `File access (${access}): ${path}`),
  );
  return [...new Set([...(network?.enabled ? ["Network access"] : []), ...(entries ?? []), ...legacy])];
}
