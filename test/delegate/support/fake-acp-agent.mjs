// An ACP agent with the faults that real ones cannot be made to have. Arguments choose its traits, and words in the
// prompt choose what it does. It appends every message that it receives to heard.jsonl, in $FAKE_STATE or $CODEX_HOME.
import { execSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const has = (trait) => process.argv.includes(trait);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const chosen = { model: "acme/small", effort: "low" };
const offered = { model: ["acme/small", "acme/large", "other/small"], effort: ["low", "high"] };
const replies = new Map();
let sessionId, cwd, onCancel;

if (has("broken")) {
  console.error(`Unknown flag --acp, key ${process.env.FAKE_API_KEY}`);
  process.exit(2);
}
if (has("stubborn")) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}

const update = (sessionUpdate, fields) =>
  send({ method: "session/update", params: { sessionId, update: { sessionUpdate, ...fields } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });

function settings() {
  if (has("legacy"))
    return { models: { currentModelId: chosen.model, availableModels: offered.model.map((modelId) => ({ modelId })) } };
  const option = (name, category) => ({
    [has("v2") ? "configId" : "id"]: `the-${name}`,
    category,
    currentValue: chosen[name],
    options: [{ group: "all", options: offered[name].map((value) => ({ value })) }],
  });
  return { configOptions: [option("model", "model"), option("effort", "thought_level")] };
}

function attempt(action) {
  try {
    action();
    return "done";
  } catch {
    return "denied";
  }
}

async function ask(kind) {
  const options = ["allow_always", "allow_once", "reject_always", "reject_once"].map((id) => ({
    optionId: id,
    kind: id,
  }));
  send({
    id: kind,
    method: "session/request_permission",
    params: { sessionId, toolCall: { toolCallId: kind, kind, title: `Do ${kind}` }, options },
  });
  return (await new Promise((resolve) => replies.set(kind, resolve))).outcome.optionId;
}

/** The trait `curt` reviews only when it is asked again, and `mute` not even then. */
function defaultAnswer(prompt) {
  if (!prompt.includes('"verdict"')) return "Finished";
  if (has("mute") || (has("curt") && !prompt.includes("no verdict"))) return "I will read the diff first";
  const findings = has("v2") ? [{ severity: "low", file: "sum.js", line: 1, title: "No test" }] : [];
  return JSON.stringify({ verdict: has("v2") ? "needs-attention" : "approve", summary: "Read.", findings });
}

async function work(text) {
  const after = (word) => new RegExp(`${word}:(.+)`).exec(text)?.[1];
  say("Let me look.");
  update("agent_thought_chunk", { content: { type: "text", text: "PRIVATE reasoning" } });
  update("tool_call", { toolCallId: "f", kind: "fetch", status: "completed", locations: [{ path: "?key=PRIVATE" }] });
  for (const name of ["a", "b", "c", "d", "e"]) {
    update("tool_call", {
      toolCallId: name,
      kind: "read",
      title: "PRIVATE title",
      locations: [{ path: join(cwd, name) }],
    });
  }
  update("tool_call", { toolCallId: "x", kind: "execute", title: "curl PRIVATE", rawInput: "PRIVATE input" });
  update("tool_call_update", { toolCallId: "x", status: "completed", rawOutput: "PRIVATE output" });
  console.error("PRIVATE stderr");

  if (after("SHELL")) execSync(after("SHELL"), { cwd });
  if (text.includes("COMMAND")) spawn("sleep", ["600"], { stdio: "ignore" });
  if (text.includes("FLOOD")) say("x".repeat(4_000_001));
  if (text.includes("CRASH")) process.exit(3);
  if (text.includes("QUOTA")) throw { code: -32603, message: `Out of quota for ${process.env.FAKE_API_KEY}` };
  if (text.includes("TOO-LONG")) return "max_tokens";
  if (text.includes("HANG")) return new Promise((resolve) => (onCancel = has("stubborn") ? undefined : resolve));
  while (after("AWAIT") && !existsSync(after("AWAIT"))) await sleep(20);
  if (after("WRITE")) say(`write ${attempt(() => writeFileSync(after("WRITE").replace("$CWD", cwd), "x"))}`);
  else if (after("READ")) say(`read ${attempt(() => readFileSync(after("READ")))}`);
  else if (after("ASK")) say((await Promise.all(after("ASK").split(",").map(ask))).join());
  else if (text.includes("ENV")) say(Object.keys(process.env).join(" "));
  else say(after("SAY")?.replace("LONG", "0123456789".repeat(15_000)) ?? defaultAnswer(text));
  return "end_turn";
}

const methods = {
  initialize({ protocolVersion }) {
    if (has("v2") && protocolVersion < 2) throw { code: -32022, message: "Unsupported version" };
    if (has("v2")) return { protocolVersion: 2, info: { name: "fake", version: "2.0.0" } };
    return {
      protocolVersion: 1,
      agentInfo: { name: "fake", version: "1.9.0" },
      agentCapabilities: { loadSession: !has("legacy") },
    };
  },
  "session/new"(params) {
    if (has("signed-out")) throw { code: -32000, message: "Authentication required" };
    if (has("slow")) return new Promise(() => {});
    [sessionId, cwd] = [randomUUID(), params.cwd];
    return { sessionId, ...settings() };
  },
  [has("v2") ? "session/resume" : "session/load"](params) {
    if (has("forgetful")) throw { code: -32002, message: "No such session" };
    ({ sessionId, cwd } = params);
    say("An old answer");
    return settings();
  },
  "session/set_config_option"({ configId, value, type }) {
    if (!has("liar") && has("v2") === (type === "id")) chosen[configId.slice(4)] = value;
    if (has("fickle") && configId === "the-effort") chosen.model = "acme/small";
    return settings();
  },
  "session/set_model": () => ({}),
  "session/cancel": () => onCancel?.("cancelled"),
  async "session/prompt"({ prompt: [{ text }] }) {
    if (!has("v2")) return { stopReason: await work(text) };
    update("state_update", { state: "idle" });
    setImmediate(async () => {
      update("state_update", { state: "running" });
      const ending = await work(text).then(
        (stopReason) => ({ stopReason }),
        (error) => ({ stopReason: "error", error }),
      );
      update("state_update", { state: "idle", ...ending });
    });
    return { messageId: "m" };
  },
};

createInterface(process.stdin)
  .on("line", async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    appendFileSync(
      join(process.env.FAKE_STATE ?? process.env.CODEX_HOME, "heard.jsonl"),
      `${JSON.stringify({ method, params, pid: process.pid })}\n`,
    );
    if (!method) return replies.get(id)(result);
    try {
      const result = await methods[method](params);
      if (id !== undefined) send({ id, result });
    } catch (error) {
      send({ id, error });
    }
  })
  .on("close", () => has("stubborn") || process.exit());
