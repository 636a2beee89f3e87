import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { defineTool } from "codex-bridge";
import { call, patch, run, say } from "codex-bridge/testing";
import { beforeEach, describe, expect, test } from "vitest";
import { z } from "zod";
import { gate, MODELS, mcpServer, ownClient, recordEvents, sharedCodex, spawnSubagent } from "./harness.js";

const COMMAND = "item/commandExecution/requestApproval";
const accept = () => ({ decision: "accept" });
const touch = run("touch granted", { escalate: "To test" });
const config = { features: { request_permissions_tool: true } };

describe("handlers", () => {
  const clientHandlers = {};
  const shared = sharedCodex({ config }, { handlers: clientHandlers });
  const granted = () => existsSync(join(shared.profile.workspace, "granted"));
  beforeEach(() => {
    delete clientHandlers[COMMAND];
    rmSync(join(shared.profile.workspace, "granted"), { force: true });
  });

  /** Runs a turn of one step, and returns what the step gave the model and what was refused on the way. */
  async function attempt(thread, step) {
    const refusals = recordEvents(thread, "sdk/unhandledServerRequest");
    shared.model.script(step, say("Done"));
    expect((await thread.run("Go")).text).toBe("Done");
    const reasons = refusals.map(({ params }) => params.reason);
    return { output: shared.model.requests.at(-1).toolOutputs.at(-1), reasons };
  }

  test("a thread's go before the client's, and can pass", async () => {
    clientHandlers[COMMAND] = accept;
    await attempt(await shared.startThread({ handlers: { [COMMAND]: () => ({ decision: "decline" }) } }), touch);
    expect(granted()).toBe(false);
    await attempt(await shared.startThread({ handlers: { [COMMAND]: () => undefined } }), touch);
    expect(granted()).toBe(true);
  });

  const circular = accept();
  circular.self = circular;
  test.each([
    ["throws", () => Promise.reject(new Error("Oops")), "threw"],
    ["returns what JSON cannot hold", () => circular, "threw"],
    ...[true, null, "accept", {}, [], { decision: "yes" }, { decision: { accept: null } }].map((junk) => [
      `returns ${JSON.stringify(junk)}`,
      () => junk,
      "invalidAnswer",
    ]),
  ])("one that %s grants nothing, even where the client's would", async (_, handler, reason) => {
    clientHandlers[COMMAND] = accept;
    const { reasons } = await attempt(await shared.startThread({ handlers: { [COMMAND]: handler } }), touch);
    expect([reasons, granted()]).toEqual([[reason], false]);
  });

  test("one that accepts too late grants nothing", async () => {
    const late = (_, { signal }) => new Promise((resolve) => signal.addEventListener("abort", () => resolve(accept())));
    const codex = await ownClient({ env: shared.profile.env, handlerTimeoutMs: 20, handlers: { [COMMAND]: late } });
    const { reasons } = await attempt(await codex.startThread({ cwd: shared.profile.workspace }), touch);
    expect([reasons, granted()]).toEqual([["timedOut"], false]);
  });

  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const plan = { mode: "plan", settings: { model: "gpt-5.5", reasoning_effort: null, developer_instructions: null } };
  test.each([
    { method: COMMAND, step: touch, answer: accept(), refused: /rejected/, answered: /exited with code 0/ },
    {
      method: "item/fileChange/requestApproval",
      step: patch("*** Add File: granted\n+x"),
      answer: accept(),
      refused: /rejected/,
      answered: /Success/,
    },
    {
      method: "item/permissions/requestApproval",
      step: call("request_permissions", { reason: "To test", permissions: { network: { enabled: true } } }),
      answer: { permissions: { network: { enabled: true } }, scope: "turn" },
      refused: /"network":null/,
      answered: /"enabled":true/,
    },
    {
      method: "item/tool/requestUserInput",
      settings: { collaborationMode: plan },
      step: call("request_user_input", { questions: [{ id: "q", header: "Colour", question: "Which?", options }] }),
      answer: { answers: { q: { answers: ["Blue"] } } },
      refused: /"answers":\{\}/,
      answered: /Blue/,
    },
    {
      method: "mcpServer/elicitation/request",
      config: mcpServer("forms"),
      step: call("ask", {}, { namespace: "mcp__forms" }),
      answer: { action: "accept", content: { colour: "blue" }, _meta: null },
      refused: /decline/,
      answered: /accept blue/,
    },
  ])("$method is refused without one, and answered by one", async ({ method, step, answer, ...expected }) => {
    const handlers = {};
    const thread = await shared.startThread({ handlers, config: expected.config });
    await thread.updateSettings(expected.settings ?? {});
    expect(await attempt(thread, step)).toEqual({
      output: expect.stringMatching(expected.refused),
      reasons: ["noHandler"],
    });
    expect(granted()).toBe(false);
    handlers[method] = () => answer;
    expect(await attempt(thread, step)).toEqual({ output: expect.stringMatching(expected.answered), reasons: [] });
  });

  test("a tool gets validated input, and its failures reach the model", async () => {
    const divide = defineTool({
      name: "divide",
      description: "Divides ten",
      schema: z.object({ by: z.number().default(2) }),
      handler({ by }) {
        if (by === 0) throw new Error("Cannot divide by zero");
        return { quotient: 10 / by };
      },
    });
    const thread = await shared.startThread({ tools: [divide] });
    expect((await attempt(thread, call("divide"))).output).toBe('{"quotient":5}');
    expect((await attempt(thread, call("divide", { by: 0 }))).output).toBe("Cannot divide by zero");
    expect((await attempt(thread, call("divide", { by: "x" }))).output).toMatch(/does not match the schema. by: /);
    await thread.close();
    await using withoutTools = await shared.codex.resumeThread(thread.id);
    expect((await attempt(withoutTools, call("divide"))).reasons).toEqual(["noHandler"]);
  });
});

describe.each(MODELS)("with %s", (_, model) => {
  const shared = sharedCodex({ model }, { handlers: { [COMMAND]: accept } });

  test("a thread's handlers also answer for its subagents", async () => {
    const [asked, finished] = [gate(), gate()];
    const decline = ({ threadId }) => {
      asked.open(threadId);
      return { decision: "decline" };
    };
    const thread = await shared.startThread({ handlers: { [COMMAND]: decline } });
    shared.model.scriptFor(
      ({ parentThreadId }) => parentThreadId === thread.id,
      touch,
      () => {
        finished.open();
        return say("Helped");
      },
    );
    shared.model.fallback = say("Spawned");
    shared.model.script(spawnSubagent);
    await thread.run("Go");
    expect(await asked.opened).not.toBe(thread.id);
    await finished.opened;
    expect(existsSync(join(shared.profile.workspace, "granted"))).toBe(false);
  });
});
