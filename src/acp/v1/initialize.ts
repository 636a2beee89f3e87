import type * as acp from "@agentclientprotocol/sdk/unstable";
import { textContent } from "../../session/updates.js";
import type { Client, PermissionRequest } from "../client.js";
import { profileFor } from "../client-profiles.js";
import { negotiate } from "../codex-extension.js";
import type { Connection } from "../connection.js";
import { AGENT_INFO, INITIALIZE_META } from "../shared-methods.js";
import { terminalKeyOf, V1Outlet } from "./outlet.js";
import { toToolCall } from "./shapes.js";

export function initialize(
  connection: Connection,
  request: acp.InitializeRequest,
  sdkClient: object,
): acp.InitializeResponse {
  const capabilities = request.clientCapabilities ?? {};
  const { authMethods, capabilitiesMeta } = connection.initialize(() => v1Client(request, sdkClient, connection));
  const {
    backend,
    flags: { invocation },
  } = connection.options;
  return {
    protocolVersion: 1,
    agentInfo: AGENT_INFO,
    agentCapabilities: {
      loadSession: true,
      auth: { logout: {}, status: {} },
      providers: {},
      promptCapabilities: { image: true, audio: true, embeddedContext: true },
      mcpCapabilities: { http: true, sse: false, acp: !backend.isRemote },
      sessionCapabilities: {
        systemPrompt: { mode: { override: {} } },
        additionalDirectories: {},
        archive: {},
        close: {},
        delete: {},
        fork: {},
        list: {},
        options: {},
        resume: {},
        status: {},
        title: {},
      },
      _meta: capabilitiesMeta,
    },
    authMethods: authMethods.map(({ terminalArgs: args, ...method }) => {
      if (!args) return method;
      const command = { label: method.name, command: invocation.command, args: [...invocation.args, ...args] };
      const _meta = capabilities._meta?.["terminal-auth"] === true ? { "terminal-auth": command } : undefined;
      return capabilities.auth?.terminal ? { type: "terminal", ...method, args, _meta } : { ...method, _meta };
    }),
    _meta: INITIALIZE_META,
  };
}

function v1Client(request: acp.InitializeRequest, sdkClient: object, connection: Connection): Client {
  const capabilities = request.clientCapabilities ?? {};
  const { auth, elicitation, fs, subagents, _meta } = capabilities;
  const messages = connection.messaging(sdkClient);
  const profile = profileFor(connection.options.flags.client, request.clientInfo?.name, _meta);
  return {
    ...messages,
    profile,
    features: {
      subagents: Boolean(subagents),
      forms: Boolean(elicitation?.form),
      urls: Boolean(elicitation?.url),
      unpromptedWork: false,
      upserts: false,
      files: Boolean(fs?.readTextFile && fs.writeTextFile),
      gatewayLogin: auth?._meta?.gateway === true,
      terminalLogin: Boolean(auth?.terminal) || _meta?.["terminal-auth"] === true,
      codex: negotiate(_meta, request._meta),
    },
    outlet: (sessionId) => new V1Outlet(connection.wire.output, sessionId, capabilities),
    requestPermission: (permission, signal) =>
      messages.request("session/request_permission", toPermissionRequest(permission, capabilities), signal),
  };
}

/** v1 has no place for the reason but the tool call's content, which replaces what was there. So both are sent. */
function toPermissionRequest(
  permission: PermissionRequest,
  capabilities: acp.ClientCapabilities,
): acp.RequestPermissionRequest {
  const { sessionId, description, options, _meta } = permission;
  const shown = permission.toolCall.content ?? [];
  const content = [...shown, ...(description ? [textContent(description)] : [])];
  const toolCall = toToolCall({ ...permission.toolCall, content }, false);
  const terminal = terminalKeyOf(capabilities) && shown.find((part) => part.type === "terminal");
  if (terminal) toolCall.content?.push(terminal);
  return { sessionId, toolCall, options: options as acp.PermissionOption[], _meta };
}
