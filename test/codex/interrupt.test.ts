import { setTimeout as sleep } from "node:timers/promises";
import { hang, run, say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import {
  endlessCommand,
  gate,
  MODELS,
  nextEvent,
  ownProfile,
  sharedCodex,
  signallableCodex,
  spawnSubagent,
} from "./harness.js";

const config = { sandbox_mode: "danger-full-access" };
const review = { type: "custom", instructions: "Look" };

describe.each(MODELS)("with %s", (_, model) => {
  const shared = sharedCodex({ model, config });

  test("an interrupt ends the turn's command, and spares an earlier turn's until the thread closes", async () => {
    const thread = await shared.startThread();
    const [server, build] = [endlessCommand(shared.profile, { yieldMs: 250 }), endlessCommand(shared.profile)];
    shared.model.script(server.step, say("Serving"), build.step);
    await thread.run("Serve");
    const result = thread.run("Build");
    await Promise.all([server.started(), build.started()]);

    await thread.interrupt();
    expect((await result).status).toBe("interrupted");
    await expect.poll(build.isRunning).toBe(false);
    expect(server.isRunning()).toBe(true);
    await thread.close();
    await expect.poll(server.isRunning).toBe(false);
  });

  test("an interrupt stops the turn's subagent, and spares an earlier turn's until the thread closes", async () => {
    const thread = await shared.startThread();
    const [earlier, later] = [endlessCommand(shared.profile), endlessCommand(shared.profile)];
    shared.model.scriptFor(({ parentThreadId }) => parentThreadId === thread.id, earlier.step, later.step);
    shared.model.script(spawnSubagent, say("Spawned"), spawnSubagent, hang());
    await thread.run("First");
    await earlier.started();
    await thread.startTurn("Second");
    await later.started();

    await thread.interrupt();
    await expect.poll(later.isRunning).toBe(false);
    expect(earlier.isRunning()).toBe(true);
    await thread.close();
    await expect.poll(earlier.isRunning).toBe(false);
  });

  test("no subagent survives an interrupt that races its start", async () => {
    const thread = await shared.startThread();
    const running = new Set();
    const stopListening = shared.codex.on(({ method, params }) => {
      if (method === "turn/started") running.add(params.turn.id);
      if (method === "turn/completed") running.delete(params.turn.id);
    });
    for (const delay of [0, 5, 10, 20, 30, 45, 60, 90]) {
      const asked = gate();
      const spawn = (request) => {
        asked.open();
        return spawnSubagent(request);
      };
      shared.model.scriptFor(
        ({ threadId, userTexts }) => threadId === thread.id && userTexts.at(-1) === `${delay}`,
        spawn,
        hang(),
      );
      shared.model.scriptFor(({ parentThreadId }) => parentThreadId === thread.id, hang());
      await thread.startTurn(`${delay}`);
      await asked.opened;
      await sleep(delay);
      await thread.interrupt();
    }
    await expect.poll(() => running.size).toBe(0);
    stopListening();
  });

  test("an interrupt spares a turn that the program then starts on its behalf in another thread", async () => {
    const [thread, other] = [await shared.startThread(), await shared.startThread()];
    shared.model.scriptFor(({ threadId }) => threadId === thread.id, hang());
    shared.model.scriptFor(({ threadId }) => threadId === other.id, run("sleep 0.5"), say("Done"));
    const { id } = await thread.startTurn("First");
    await thread.interrupt();
    expect((await other.run("Follow up", { parentTurnId: id, rootTurnId: id })).status).toBe("completed");
  });

  test("no command survives an interrupt that races its start", async () => {
    const thread = await shared.startThread();
    const commands = [];
    // The delays only spread the interrupts over the start of the command.
    for (const delay of [0, 5, 15, 30, 60, 100, 140, 170, 200, 300]) {
      const [command, asked] = [endlessCommand(shared.profile), gate()];
      commands.push(command);
      shared.model.script(() => {
        asked.open();
        return command.step;
      });
      await thread.startTurn("Go");
      await asked.opened;
      await sleep(delay);
      await thread.interrupt();
    }
    await expect.poll(() => commands.filter((command) => command.isRunning())).toEqual([]);
  });
});

describe("stopping", () => {
  const shared = sharedCodex({ config });

  test("works straight after the start, every time, and the thread goes on", async () => {
    const thread = await shared.startThread();
    for (let round = 0; round < 30; round++) {
      shared.model.script(hang());
      const result = thread.run("Go");
      await thread.interrupt();
      expect((await result).status).toBe("interrupted");
    }
    shared.model.scriptFor(({ userTexts }) => userTexts.at(-1) === "Again", say("Still here"));
    expect((await thread.run("Again")).text).toBe("Still here");
  });

  test("by a signal ends the command and throws the signal's reason", async () => {
    const thread = await shared.startThread();
    const [command, controller] = [endlessCommand(shared.profile), new AbortController()];
    shared.model.script(command.step);
    const result = thread.run("Go", controller);
    await command.started();
    controller.abort(new Error("Enough"));
    await expect(result).rejects.toThrow("Enough");
    await expect.poll(command.isRunning).toBe(false);
    expect(thread.activeTurn).toBeUndefined();
  });

  test("withdraws a pending approval", async () => {
    const asked = gate();
    const handler = (_, { signal }) => new Promise(() => asked.open(signal));
    const handlers = { "item/commandExecution/requestApproval": handler };
    const thread = await shared.startThread({ handlers, approvalPolicy: "untrusted" });
    shared.model.script(run("touch never"));
    await thread.startTurn("Go");
    const signal = await asked.opened;
    await thread.interrupt();
    expect(signal.aborted).toBe(true);
  });

  test.each([
    ["review", (thread) => thread.review(review)],
    ["compaction", (thread) => thread.compact()],
  ])("a %s works at once and midway, and it cannot be steered", async (_, start) => {
    const thread = await shared.startThread();
    shared.model.script(say("Hello"), hang(), hang());
    await thread.run("Hi");
    const midway = start(thread);
    await expect.poll(() => shared.model.requests.length).toBe(2);
    expect(await thread.steer("More")).toBe("notSteerable");
    await thread.interrupt();
    const atOnce = start(thread);
    await thread.interrupt();
    expect([(await midway).status, (await atOnce).status]).toEqual(["interrupted", "interrupted"]);
    expect(thread.activeTurn).toBeUndefined();
  });

  test("a review ends the reviewer's command", async () => {
    const thread = await shared.startThread();
    const command = endlessCommand(shared.profile);
    shared.model.script(command.step);
    const result = thread.review(review);
    await command.started();
    await thread.interrupt();
    expect((await result).status).toBe("interrupted");
    await expect.poll(command.isRunning).toBe(false);
  });
});

test("a frozen Codex is given up, its command ends, and a new one takes over", async () => {
  const profile = await ownProfile({ config });
  const { codex, signal } = await signallableCodex(profile, { recover: true });
  const thread = await codex.startThread({ cwd: profile.workspace });
  const command = endlessCommand(profile);
  profile.model.script(command.step, say("Back"));
  const result = thread.run("Go");
  await command.started();
  const lost = nextEvent(codex, "sdk/connectionLost");
  signal("SIGSTOP");

  await thread.interrupt();
  expect((await result).status).toBe("interrupted");
  expect((await lost).message).toBe("Codex stopped responding.");
  await expect.poll(command.isRunning).toBe(false);
  expect((await thread.run("Again")).text).toBe("Back");
});
