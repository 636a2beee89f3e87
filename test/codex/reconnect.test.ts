import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect, defineTool } from "codex-bridge";
import { call, createTestProfile, hang, run, say, waitFor } from "codex-bridge/testing";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { endlessCommand, gate, nextEvent, ownClient, recordEvents, spawnSubagent } from "./harness.js";
import { cuttingProxy, listeningCodex } from "./remote.js";

const APPROVAL = "item/commandExecution/requestApproval";
let profile, model, server, observer;
beforeAll(async () => {
  profile = await createTestProfile({ config: { sandbox_mode: "danger-full-access" } });
  model = profile.model;
  server = await listeningCodex(profile);
  observer = await connect({ url: server.url });
});
afterAll(async () => {
  await observer.close();
  await server.close();
  await profile.close();
});

async function behindProxy(threadOptions = {}, recover = true, url = server.url) {
  model.reset();
  const proxy = await cuttingProxy(url);
  onTestFinished(proxy.close);
  const codex = await ownClient({ url: proxy.url, recover });
  const thread = await codex.startThread({ cwd: profile.workspace, ...threadOptions });
  const reconnect = async () => {
    proxy.restore();
    await nextEvent(codex, "sdk/reconnectSucceeded");
  };
  return { proxy, codex, thread, reconnect };
}

const turnsOf = async ({ id }) => (await observer.request("thread/turns/list", { threadId: id })).data;
const endsOnServer = (thread, status = "completed") =>
  expect.poll(async () => (await turnsOf(thread))[0]?.status).toBe(status);

test.each(["before", "after"])("a run cut mid-stream that ends %s the reconnect has its true result", async (when) => {
  const { proxy, thread, reconnect } = await behindProxy();
  const rest = gate();
  model.script(say("Looking", { commentary: true }), waitFor(rest.opened), run("echo ran"), say("All done"));
  const result = thread.run("Go");
  await nextEvent(thread, "item/agentMessage/delta");
  proxy.cut({ down: true });
  if (when === "after") await reconnect();
  rest.open();
  await endsOnServer(thread);
  proxy.restore();

  const { status, text, items, usage } = await result;
  expect([status, text, usage?.totalTokens]).toEqual(["completed", "All done", 220]);
  expect(items.map(({ type }) => type)).toEqual(["userMessage", "agentMessage", "commandExecution", "agentMessage"]);
  expect(await turnsOf(thread)).toHaveLength(1);
});

test("a turn that is cut the moment it has started goes on", async () => {
  const { proxy, thread } = await behindProxy();
  // The first cut meets a started thread, and the second a resumed one.
  for (const answer of ["One", "Two"]) {
    model.script(say(answer));
    const { ended } = await thread.startTurn("Go");
    proxy.cut();
    expect((await ended).status).toBe("completed");
  }
});

test("a stream that is cut gets history and its turn's end, and no replayed delta", async () => {
  const { proxy, thread } = await behindProxy();
  const rest = gate();
  model.script(say("One", { commentary: true }), waitFor(rest.opened), say("Two"));
  const events = [];
  for await (const event of thread.stream("Go")) {
    events.push(event);
    if (event.method !== "item/agentMessage/delta") continue;
    proxy.cut({ down: true });
    rest.open();
    await endsOnServer(thread);
    proxy.restore();
  }
  expect(events.flatMap(({ params }) => params.delta ?? [])).toEqual(["One"]);
  const { turns } = events.find(({ method }) => method === "sdk/sessionBackfilled").params;
  expect(turns[0].items.at(-1).text).toBe("Two");
  expect(events.at(-1)).toMatchObject({ method: "sdk/turnSettled", params: { turn: { status: "completed" } } });
});

test.each(["before", "after"])("an approval and a tool call answered %s the reconnect run once each", async (when) => {
  const acrossACut = (answer) =>
    vi.fn(async () => {
      proxy.cut();
      // The second cut may meet the first one's recovery, and then fails that attempt.
      const news = when === "before" ? ["sdk/connectionLost", "sdk/reconnectFailed"] : ["sdk/reconnectSucceeded"];
      await Promise.race(news.map((method) => nextEvent(thread, method)));
      return answer;
    });
  const [approve, handler] = [acrossACut({ decision: "accept" }), acrossACut("pong")];
  const { proxy, thread } = await behindProxy({
    approvalPolicy: "untrusted",
    handlers: { [APPROVAL]: approve },
    tools: [defineTool({ name: "ping", description: "", schema: { type: "object" }, handler })],
  });
  model.script(run(`echo ran >> ${when}.txt`), call("ping"), say("Done"));

  expect((await thread.run("Go")).text).toBe("Done");
  expect([approve.mock.calls.length, handler.mock.calls.length]).toEqual([1, 1]);
  expect(readFileSync(join(profile.workspace, `${when}.txt`), "utf8")).toBe("ran\n");
  expect(model.requests.at(-1).toolOutputs.at(-1)).toBe("pong");
});

test("a subagent's approval survives a cut, and other clients leave it alone", async () => {
  const approve = vi.fn(async () => {
    proxy.cut();
    await nextEvent(thread, "sdk/reconnectSucceeded");
    return { decision: "accept" };
  });
  const { proxy, thread } = await behindProxy({ approvalPolicy: "untrusted", handlers: { [APPROVAL]: approve } });
  const finished = gate();
  const finish = ({ toolOutputs }) => {
    finished.open(toolOutputs);
    return say("Helped");
  };
  model.scriptFor(({ parentThreadId }) => parentThreadId === thread.id, run("echo from-child"), finish);
  model.script(spawnSubagent, say("Spawned"));
  await thread.run("Go");
  expect((await finished.opened).join()).toContain("from-child");
  expect(approve).toHaveBeenCalledOnce();
});

test.each(["running", "ended"])("a prompt whose reply was lost is found %s, and not sent again", async (state) => {
  const { proxy, thread, reconnect } = await behindProxy();
  const answer = gate();
  model.script(waitFor(answer.opened), say("Heard"));
  proxy.losing.toClient = true;
  const result = thread.run("Once");
  await expect.poll(() => model.requests.length).toBe(1);
  proxy.cut({ down: true });
  if (state === "running") await reconnect();
  answer.open();
  await endsOnServer(thread);
  proxy.restore();
  expect((await result).text).toBe("Heard");
  expect(model.requests).toHaveLength(1);
});

test("a prompt that never arrived fails, and one given during an outage waits unless it is aborted", async () => {
  const { proxy, codex, thread } = await behindProxy();
  proxy.losing.toServer = true;
  const lost = thread.run("Lost");
  proxy.cut();
  await expect(lost).rejects.toMatchObject({ code: "connectionLost" });

  proxy.cut({ down: true });
  await nextEvent(codex, "sdk/connectionLost");
  const controller = new AbortController();
  const withdrawn = thread.run("Withdrawn", controller);
  controller.abort("Enough");
  await expect(withdrawn).rejects.toBe("Enough");
  model.script(say("Heard"));
  const patient = thread.run("Patient");
  await nextEvent(codex, "sdk/reconnectFailed");
  proxy.restore();
  expect((await patient).text).toBe("Heard");
  expect(await turnsOf(thread)).toHaveLength(1);
});

test("a review goes on across a cut", async () => {
  const { proxy, thread, reconnect } = await behindProxy();
  const answer = gate();
  model.script(waitFor(answer.opened), say("Looks fine"), say("Next"));
  const result = thread.review({ type: "custom", instructions: "Look" });
  await expect.poll(() => thread.activeTurn && model.requests.length).toBe(1);
  proxy.cut();
  await reconnect();
  answer.open();
  expect((await result).text).toContain("Looks fine");
  expect((await thread.run("Go")).text).toBe("Next");
});

test("aborting and closing during an outage return, and stop the command once Codex is in reach", async () => {
  const { proxy, codex, thread } = await behindProxy();
  const [command, controller] = [endlessCommand(profile), new AbortController()];
  model.script(command.step);
  const result = thread.run("Go", controller);
  await command.started();
  proxy.cut({ down: true });
  await nextEvent(codex, "sdk/connectionLost");
  controller.abort(new Error("Enough"));
  await Promise.all([expect(result).rejects.toThrow("Enough"), thread.close()]);
  proxy.restore();
  await endsOnServer(thread, "interrupted");
  await expect.poll(command.isRunning).toBe(false);
});

test("backfill is bounded, oldest first, and marked when truncated", async () => {
  const { proxy, codex, thread, reconnect } = await behindProxy({}, { backfillTurns: 2 });
  const backfills = recordEvents(codex, "sdk/sessionBackfilled");
  await thread.updateSettings({ effort: "high", permissions: ":read-only" });
  for (const answer of ["1", "2", "3"]) {
    model.script(say(answer));
    await thread.run("Count");
    proxy.cut();
    await reconnect();
  }
  const summary = ({ params }) => `${params.turns.map(({ items }) => items.at(-1).text)} ${params.truncated}`;
  expect(backfills.map(summary)).toEqual(["1 false", "1,2 false", "2,3 true"]);
  expect(thread.settings).toMatchObject({ effort: "high", sandboxPolicy: { type: "readOnly" } });
});

test("a run whose server is replaced ends as history has it", async () => {
  const doomed = await listeningCodex(profile);
  onTestFinished(doomed.close);
  const { proxy, thread } = await behindProxy({}, { backfillTurns: 0 }, doomed.url);
  const backfills = recordEvents(thread, "sdk/sessionBackfilled");
  model.script(hang("Half"), say("Back"));
  const result = thread.run("Go");
  await nextEvent(thread, "item/agentMessage/delta");
  proxy.target = server.url;
  await doomed.close();
  expect((await result).status).toBe("interrupted");
  expect((await thread.run("Again")).text).toBe("Back");
  expect(backfills).toEqual([]);
});

test("another client can take over a running turn and its pending approval", async () => {
  const asked = gate();
  const handlers = { [APPROVAL]: () => new Promise(() => asked.open()) };
  const { codex, thread } = await behindProxy({ approvalPolicy: "untrusted", handlers }, false);
  const answer = gate();
  model.script(run("echo taken-over"), waitFor(answer.opened), say("Done"));
  const { id } = await thread.startTurn("Go");
  await asked.opened;
  await codex.close();

  const second = await ownClient({ url: server.url });
  const resumed = await second.resumeThread(thread.id, { handlers: { [APPROVAL]: () => ({ decision: "accept" }) } });
  const turn = resumed.activeTurn;
  answer.open();
  expect(await turn.ended).toMatchObject({ id, status: "completed" });
  expect(model.requests.at(-1).toolOutputs.join()).toContain("taken-over");
});
