// `zcode app-server` as its source describes it. It exits at the first frame that ZCode would reject.
// It appends each request to ~/.zcode/heard.jsonl, and takes its traits from the file ~/.zcode/traits.
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";

const file = (name) => join(homedir(), ".zcode", name);
const has = (trait) => existsSync(file("traits")) && readFileSync(file("traits"), "utf8") === trait;
const send = (message) => console.log(JSON.stringify(message));
if (process.argv[2] !== "app-server") {
  console.log(has("old") ? "zcode 0.9.12" : "zcode 0.16.9");
  process.exit();
}

const { strictObject: only, literal } = z;
const text = z.string().min(1);
const realPath = text.refine((path) => realpathSync(path) === path);
const setting = { sessionId: text, persistAsWorkspaceLastUsed: literal(false) };
const history = z.array(only({ role: z.enum(["user", "assistant"]), content: text })).min(1);
const PARAMS = {
  "session/create": only({
    workspace: only({ workspacePath: realPath, workspaceKey: realPath }),
    importedHistory: only({ source: literal("claudeCode"), title: text.optional(), messages: history }).optional(),
  }),
  "session/resume": only({ sessionId: text }),
  "session/read": only({ sessionId: text }),
  "session/stop": only({ sessionId: text }),
  "session/setModel": only({
    ...setting,
    model: only({ providerId: text, modelId: text, options: only({ reasoningLevel: text }).optional() }),
  }),
  "session/setThoughtLevel": only({ ...setting, thoughtLevel: text }),
  "session/send": only({ sessionId: text, content: text, inputId: z.uuid(), queryId: z.uuid() }),
  "v4/conversation/subscribe": only({ topic: text, connectionId: text, clientMode: literal("desktop-continuous") }),
};
const Request = only({ id: z.number(), method: z.enum(Object.keys(PARAMS)), params: z.unknown() });
const Response = z.union([
  only({ id: text, result: z.looseObject({ decision: text }) }),
  only({ id: text, error: z.object({ code: literal(-32601) }) }),
]);

const LEVELS = { "glm-fast": ["low", "high"], "glm-deep": ["medium", "high"], "glm-plain": [] };
const MODELS = Object.keys(LEVELS).map((modelId) => ({ providerId: "zai", modelId }));
const replies = new Map();
let state;

/** Only a session that is being opened lists every model. */
function snapshot({ isOpening = false } = {}) {
  writeFileSync(file(state.id), JSON.stringify(state));
  const levelsOf = ({ modelId }) => LEVELS[modelId].map((value) => ({ value, label: value }));
  const reasoningOf = (ref) => (levelsOf(ref).length > 0 ? { levels: levelsOf(ref), defaultLevel: "high" } : undefined);
  // The app-server never loads an account's sign-in, and so none of its models.
  const usable = has("account-only")
    ? []
    : MODELS.filter(({ modelId }) => isOpening || modelId === state.model.modelId);
  const available = usable.map((ref) => ({ ref, label: ref.modelId, reasoning: reasoningOf(ref) }));
  const levels = levelsOf(state.model);
  return {
    protocol: { name: "ZCode Protocol", version: 1 },
    session: { sessionId: state.id, mode: "build", status: state.status },
    settings: {
      model: { current: state.model, available },
      thoughtLevel: { enabled: true, current: state.level, available: levels },
    },
    projection: { status: state.status, lastError: state.lastError },
    runtime: { stateRevision: state.revision, apiRetry: state.apiRetry },
    messages: state.messages,
    addedInALaterBuild: true,
  };
}

function ask(method, params) {
  const id = randomUUID();
  send({ id, method, params });
  return new Promise((resolve) => replies.set(id, resolve));
}

async function askPermission(toolAndRisk) {
  const [toolName, riskLevel] = toolAndRisk.split("/");
  const responses = [{ decision: "allow", permissionUpdates: [{}] }, { decision: "allow" }, { decision: "deny" }];
  const { result } = await ask("interaction/requestPermission", {
    toolName,
    riskLevel,
    options: responses.map((response) => ({ response })),
  });
  return result.permissionUpdates ? "always" : result.decision;
}

async function finishTurn({ content, inputId }) {
  const parent = has("own-ids") ? randomUUID() : inputId;
  const add = (info, ...parts) => state.messages.push({ info: { messageId: randomUUID(), ...info }, parts });
  const reply = { role: "assistant", parentMessageId: parent };
  const asked = await Promise.all(/ASK:(.+)/.exec(content)?.[1].split(",").map(askPermission) ?? []);
  add({ messageId: parent, role: "user", semantics: { origin: "real_user" } }, { type: "text", text: content });
  add(reply, { type: "text", text: "Let me look." }, { type: "tool" });
  const answer = asked.join() || `Answer ${state.messages.length}`;
  add(
    reply,
    { type: "reasoning", text: "PRIVATE" },
    { type: "text", text: "PRIVATE", ignored: true },
    { type: "text", text: answer },
  );
  add({ ...reply, semantics: { uiVisibility: "hidden" } }, { type: "text", text: "PRIVATE" });
  const fails = content.includes("QUOTA");
  Object.assign(state, {
    status: fails ? "error" : "idle",
    lastError: fails ? { type: "x", message: "Out of quota" } : undefined,
  });
  const params = {
    scope: "session",
    sessionId: state.id,
    revision: ++state.revision,
    reason: fails ? "prompt_failed" : "prompt_completed",
  };
  if (!has("silent")) send({ method: "state.updated", params });
}

const methods = {
  async "session/create"({ importedHistory }) {
    await ask("session/requestRuntimePreferences", {});
    if (has("unconfigured")) throw { code: -32603, message: "No model", data: { code: "model_config_missing" } };
    const messages = (importedHistory?.messages ?? []).map(({ role }) => ({
      info: { messageId: randomUUID(), role },
      parts: [],
    }));
    state = { id: `sess_${randomUUID()}`, status: "idle", model: MODELS[0], level: "low", revision: 1, messages };
    return snapshot({ isOpening: true });
  },
  "session/resume"({ sessionId }) {
    state = JSON.parse(readFileSync(file(sessionId), "utf8"));
    if (has("cold")) state.lastError = { type: "ZCODE_RUNTIME_MODEL_UNAVAILABLE", message: "Unavailable" };
    return snapshot({ isOpening: true });
  },
  "session/read": snapshot,
  "session/stop": () => ({}),
  "session/setModel"({ model }) {
    const [levels, level] = [LEVELS[model.modelId], model.options?.reasoningLevel];
    if (levels.length > 0 ? !levels.includes(level) : level) throw { code: -32602, message: "Invalid reasoning level" };
    if (!has("liar")) Object.assign(state, { model, level });
    return snapshot();
  },
  "session/setThoughtLevel": ({ thoughtLevel }) => Object.assign(state, { level: thoughtLevel }) && snapshot(),
  "v4/conversation/subscribe"() {
    if (has("silent")) throw { code: -32601, message: "Unknown method" };
    return { ack: { subscriptionId: "s", mode: "online", logEpoch: 1 } };
  },
  async "session/send"(params) {
    // A notice from an earlier turn must not end this one.
    send({
      method: "state.updated",
      params: { scope: "session", sessionId: state.id, revision: state.revision, reason: "prompt_completed" },
    });
    const stateRevision = ++state.revision;
    state.status = "running";
    if (params.content.includes("HANG")) {
      state.apiRetry = {
        kind: "api_retry",
        attempt: 2,
        maxRetries: 9,
        retryDelayMs: 1,
        errorStatus: 429,
        error: "Slow down",
      };
    }
    const row = { kind: "toolCall", toolCallId: "t", toolName: "Bash", status: "running", input: "PRIVATE" };
    const payload = { kind: "deltas", deltas: [{ op: "row.appended", row }, { op: "other" }] };
    send({
      method: "v4/conversation/frame",
      params: { wireVersion: 3, kind: "complete", subscriptionId: "s", frame: { payload } },
    });
    if (has("early")) await finishTurn(params);
    else if (!params.content.includes("HANG")) setTimeout(finishTurn, 50, params);
    return { sessionId: state.id, accepted: true, stateRevision };
  },
};

createInterface(process.stdin)
  .on("line", async (line) => {
    const frame = JSON.parse(line);
    if (!("method" in frame)) return replies.get(frame.id)(Response.parse(frame));
    const { id, method } = Request.parse(frame);
    const params = PARAMS[method].parse(frame.params);
    appendFileSync(file("heard.jsonl"), `${line}\n`);
    try {
      send({ id, result: await methods[method](params) });
    } catch (error) {
      send({ id, error });
    }
  })
  .on("close", () => process.exit());
