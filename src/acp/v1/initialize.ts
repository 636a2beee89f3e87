import type * as acp from "@agentclientprotocol/sdk/unstable";
import type { Client } from "../client.js";
import { profileFor } from "../client-profiles.js";
import { negotiate } from "../codex-extension.js";
import type { Connection } from "../connection.js";
import { AGENT_INFO, INITIALIZE_META } from "../shared-methods.js";
import { V1Outlet } from "./outlet.js";
import { toPermissionRequest } from "./permission.js";

export function initialize(
  connection: Connection,
  request: acp.InitializeRequest,
  sdkClient: { readonly requestId: unknown },
): acp.InitializeResponse {
  const capabilities = request.clientCapabilities ?? {};
  const describeClient = () => v1Client(request, sdkClient, connection);
  const { authMethods, capabilitiesMeta, authMeta } = connection.initialize(describeClient, sdkClient.requestId);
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
      quota: {},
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
      _meta: { ...capabilitiesMeta, ...authMeta },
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
  const { output } = connection.wire;
  const outlets = new Map<string, V1Outlet>();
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
    outlet(sessionId, cwd) {
      const outlet = new V1Outlet({
        output,
        sessionId,
        cwd,
        capabilities,
        profile,
        onClose: () => outlets.delete(sessionId),
      });
      outlets.set(sessionId, outlet);
      return outlet;
    },
    requestPermission(permission, signal) {
      const terminal = outlets
        .get(permission.sessionId)
        ?.explainInTerminal(permission.toolCall.id, permission.description);
      return messages.request(
        "session/request_permission",
        toPermissionRequest(permission, profile, terminal ?? []),
        signal,
      );
    },
  };
}
