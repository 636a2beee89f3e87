import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";

// Codex's generator does not pair requests with responses. These break the `XParams` → `XResponse` convention.
const IRREGULAR_RESPONSES = {
  "account/gatewayOAuth/cancel": "GatewayOAuthCancelResponse",
  "account/logout": "LogoutAccountResponse",
  "account/securitySetup/read": "GetAccountSecuritySetupResponse",
  "account/workspaceMessages/read": "GetWorkspaceMessagesResponse",
  "accountSession/list": "AccountSessionsResponse",
  "config/batchWrite": "ConfigWriteResponse",
  "config/mcpServer/reload": "McpServerRefreshResponse",
  "config/value/write": "ConfigWriteResponse",
  "configRequirements/read": "ConfigRequirementsReadResponse",
  "externalAgentConfig/import/readHistories": "ExternalAgentConfigImportHistoriesReadResponse",
  "memory/reset": "MemoryResetResponse",
  "modelProvider/default/set": "ConfigWriteResponse",
  "remoteControl/status/read": "RemoteControlStatusReadResponse",
  "rollout/compress": "RolloutCompressResponse",
  "windowsSandbox/readiness": "WindowsSandboxReadinessResponse",
};

const optional =
  (...fields) =>
  (body) =>
    fields.reduce((text, field) => text.replace(`${field}:`, `${field}?:`), body);

// Where the generator's types differ from the wire: a field that may be left out, or an optional one sent as null.
const CORRECTIONS = {
  ChatgptAuthTokensRefreshResponse: optional("chatgptPlanType"),
  ClientInfo: optional("title"),
  ConfigLayer: optional("disabledReason"),
  ExternalAgentConfigImportHistoryRecordSuccessParams: optional("cwd", "source", "target"),
  FuzzyFileSearchParams: optional("cancellationToken"),
  InitializeParams: optional("capabilities"),
  McpServerElicitationRequestResponse: optional("content", "_meta"),
  ReviewTarget: optional("title"),
  TurnToolOutput: optional("namespace"),
  SkillInterface: (body) => body.replaceAll(/(\?: \w+),/g, "$1 | null,"),
};

const OFFLINE_CONFIG = `check_for_update_on_startup = false
[analytics]
enabled = false
[features]
plugins = false
remote_plugin = false
apps = false
`;

/** Runs the pinned Codex's generator and returns its types and method lists. */
export function readProtocol() {
  const home = mkdtempSync(join(tmpdir(), "codex-protocol-"));
  try {
    writeFileSync(join(home, "config.toml"), OFFLINE_CONFIG);
    const all = generate(home, "all", ["--experimental"]);
    const stable = generate(home, "stable", []);
    for (const [name, correct] of Object.entries(CORRECTIONS)) {
      const corrected = correct(all.get(name));
      if (corrected === all.get(name)) throw new Error(`${name} has changed. Revise its entry in CORRECTIONS.`);
      all.set(name, corrected);
    }
    const methods = (union) => {
      const stableNames = new Set(membersOf(stable.get(union)).map(({ method }) => method));
      return membersOf(all.get(union)).map((member) => ({ ...member, experimental: !stableNames.has(member.method) }));
    };
    const withResponse = (member) => ({ ...member, response: responseOf(member, all) });
    return {
      version: JSON.parse(readFileSync("node_modules/@openai/codex/package.json", "utf8")).version,
      types: all,
      requests: methods("ClientRequest").map(withResponse),
      serverRequests: methods("ServerRequest").map(withResponse),
      notifications: methods("ServerNotification"),
    };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function generate(home, name, flags) {
  const out = join(home, name);
  const args = ["node_modules/@openai/codex/bin/codex.js", "app-server", "generate-ts", ...flags, "--out", out];
  execFileSync(process.execPath, args, { env: { ...process.env, CODEX_HOME: home }, stdio: "pipe" });

  const current = new Set(readdirSync(join(out, "v2")));
  // A few names exist both in v2/ and, with another shape, at the top.
  const nameOf = (file) => (dirname(file) === "." && current.has(basename(file)) ? "Core" : "") + basename(file, ".ts");
  const types = new Map();
  for (const file of readdirSync(out, { recursive: true }).sort()) {
    if (!file.endsWith(".ts") || basename(file) === "index.ts") continue;
    const source = readFileSync(join(out, file), "utf8");
    const imported = [...source.matchAll(/^import type .* from "(.*)";$/gm)].map(([, path]) =>
      join(dirname(file), `${path}.ts`),
    );
    let body = source.replace(/^(import type |\/\/ ).*$/gm, "").trim();
    for (const used of [file, ...imported]) {
      body = body.replaceAll(new RegExp(`\\b${basename(used, ".ts")}\\b`, "g"), nameOf(used));
    }
    // 64-bit integers travel as JSON numbers.
    types.set(nameOf(file), body.replaceAll(/\bbigint\b/g, "number"));
  }
  return types;
}

function membersOf(union) {
  const members = union.matchAll(/"method": "([^"]+)", (?:id: RequestId, )?"?params"?(\??): ([^,}]+)/g);
  return [...members].map(([, method, optional, params]) => ({
    method,
    params: optional && !params.includes("undefined") ? `${params.trim()} | undefined` : params.trim(),
  }));
}

function responseOf({ method, params }, types) {
  const name = IRREGULAR_RESPONSES[method] ?? params.split(" ")[0].replace(/Params$/, "Response");
  if (!types.has(name)) throw new Error(`No response type for ${method}. Add it to IRREGULAR_RESPONSES.`);
  return name;
}
