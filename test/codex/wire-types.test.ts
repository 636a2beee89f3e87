import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { connect, defineTool } from "codex-bridge";
import { call, emit, fail, patch, run, say, think } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import { bundledCodexPath } from "../../src/codex/binary.js";
import { mcpServer, ownProfile, spawnSubagent } from "./harness.js";

/** Connects over given streams, and notes each frame from Codex as a TypeScript value of its declared type. */
async function tappedCodex(profile, declarations) {
  const child = spawn(bundledCodexPath(), ["app-server"], { env: profile.env, stdio: ["pipe", "pipe", "ignore"] });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  const output = new PassThrough();
  output.pipe(child.stdin);
  const methods = new Map();
  createInterface({ input: output }).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    if (method) methods.set(id, method);
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, method, params, result } = JSON.parse(line);
    const declare = (value, type) => declarations.add(`(${JSON.stringify(value)}) satisfies ${type};`);
    if (result) declare(result, `ClientRequests["${methods.get(id)}"]["result"]`);
    else if (id === undefined) declare(params, `Extract<ServerNotification, { method: "${method}" }>["params"]`);
    else if (method) declare(params, `ServerRequests["${method}"]["params"]`);
  });
  const codex = await connect({ streams: { stdout: child.stdout, stdin: output }, experimental: true });
  onTestFinished(() => codex.close().then(() => exited));
  return codex;
}

test("what Codex really sends has the generated types", async () => {
  const config = { features: { request_permissions_tool: true }, tools: { update_plan: { enabled: true } } };
  const profile = await ownProfile({ config });
  const declarations = new Set();
  const codex = await tappedCodex(profile, declarations);
  const { workspace: cwd, model } = profile;
  const accept = () => ({ decision: "accept" });
  const thread = await codex.startThread({
    cwd,
    config: mcpServer("forms"),
    tools: [defineTool({ name: "ping", description: "", schema: { type: "object" }, handler: () => "pong" })],
    handlers: { "item/commandExecution/requestApproval": accept, "item/fileChange/requestApproval": accept },
  });
  const threadId = thread.id;
  await thread.updateSettings({ effort: "high" });
  model.scriptFor(({ parentThreadId }) => parentThreadId === threadId, say("Helped"));
  model.fallback = say("Fine");
  model.script(
    think("Hm"),
    emit({ type: "web_search_call", id: "w", status: "completed", action: { type: "search", query: "q" } }),
    call("update_plan", { plan: [{ step: "Work", status: "in_progress" }] }),
    run("echo a; sleep 0.3; echo b", { escalate: "To test" }),
    patch("*** Add File: a.txt\n+x"),
    call("request_permissions", { permissions: { network: { enabled: true } } }),
    call("ping"),
    call("ask", {}, { namespace: "mcp__forms" }),
    spawnSubagent,
    fail(500),
  );
  await expect(thread.run("Go")).rejects.toMatchObject({ code: "turnFailed" });
  await thread.review({ type: "custom", instructions: "Look" });
  await thread.compact();
  await thread.fork({ config: {} });

  const path = `${cwd}/a.txt`;
  for (const [method, params] of [
    ...["thread/turns/list", "thread/items/list", "thread/goal/get", "thread/resume"].map((m) => [m, { threadId }]),
    ...["mcpServerStatus/list", "thread/backgroundTerminals/list", "thread/read"].map((m) => [m, { threadId }]),
    ...["thread/list", "model/list", "account/read", "skills/list", "hooks/list"].map((m) => [m, {}]),
    ...["collaborationMode/list", "permissionProfile/list", "experimentalFeature/list"].map((m) => [m, {}]),
    ["config/read", { cwd, includeLayers: true }],
    ["thread/goal/set", { threadId, objective: "Rest", status: "paused", tokenBudget: 2 ** 40 }],
    ["fs/getMetadata", { path }],
    ["fs/readDirectory", { path: cwd }],
    ["command/exec", { command: ["cat", path], cwd }],
    ["fuzzyFileSearch", { query: "a", roots: [cwd], cancellationToken: null }],
    // The generator pairs these with their results by a table. The one that it lacks here needs an account.
    ...["account/gatewayOAuth/cancel", "account/logout", "account/securitySetup/read"].map((m) => [m]),
    ...["config/mcpServer/reload", "configRequirements/read", "memory/reset", "rollout/compress"].map((m) => [m]),
    ...["externalAgentConfig/import/readHistories", "remoteControl/status/read"].map((m) => [m]),
    ["windowsSandbox/readiness"],
    ["accountSession/list", {}],
    ["config/value/write", { keyPath: "model", value: "gpt-5.5", mergeStrategy: "replace" }],
    ["config/batchWrite", { edits: [] }],
    ["modelProvider/default/set", { providerId: "mock" }],
  ]) {
    await codex.request(method, params);
  }

  const file = ".cache/wire-types.ts";
  const imports =
    'import type { ClientRequests, ServerNotification, ServerRequests } from "../src/codex/generated/protocol.js";';
  mkdirSync(".cache", { recursive: true });
  writeFileSync(file, [imports, ...declarations].join("\n"));
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext"];
  const { stdout, status } = spawnSync("node_modules/.bin/tsc", [...flags, file], { encoding: "utf8" });
  expect(declarations.size).toBeGreaterThan(100);
  expect([stdout, status]).toEqual(["", 0]);
});
