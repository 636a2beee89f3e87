import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hang, patch, run, say } from "codex-bridge/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { codexPid, inBothVersions, startAgent, untilCodexIsUp } from "./harness/index.js";

const RUNS = Number(process.env.INTERLEAVING_RUNS ?? 3);
const SEED = Number(process.env.INTERLEAVING_SEED ?? 1);

const weighted = (weight, ...values) => values.map((value) => ({ weight, arbitrary: fc.constant(value) }));
const action = fc.oneof(
  ...weighted(4, "say", "command", "edit", "allow", "cancel"),
  ...weighted(2, "hang", "decline", "stop"),
  ...weighted(1, "close", "resume", "crash", "tighten", "relax"),
);
/** The pause after each action moves the next one to another point of the turn. */
const steps = fc.array(fc.tuple(action, fc.constantFrom(0, 0, 5, 40, 150, 400)), { minLength: 30, maxLength: 30 });

/** The model does what the latest prompt names, once, and then answers. */
function obey({ body, userTexts }) {
  const [kind, name] = userTexts.findLast((text) => !text.startsWith("<")).split(" ");
  const hasActed = body.input.some(({ call_id, ...item }) => call_id && JSON.stringify(item).includes(name));
  if (kind === "hang") return hang(`Half of ${name}`);
  if (kind === "say" || hasActed) return say(["Answer ", "to ", name]);
  return kind === "command" ? run(`touch ${name}`, { escalate: "Needed" }) : patch(`*** Add File: ${name}\n+x`);
}

function completedItems(view) {
  const tools = view.toolList
    .filter(({ status }) => status === "completed")
    .map(({ toolCallId, title }) => `${toolCallId} ${title}`);
  const answers = view.texts("agent").filter((text) => /^Answer to file\d+x$/.test(text));
  return [...tools, ...answers];
}

inBothVersions("random interleavings", (version) => {
  test.each(fc.sample(steps, { seed: SEED + version, numRuns: RUNS }).map((plan, index) => [index, plan]))(
    "run %i keeps every promise",
    async (_, plan) => {
      const { agent, model } = await startAgent(version);
      model.fallback = obey;
      const session = await agent.newSession();
      const requests = [];
      const allowed = [];
      /** Work that a crash cut short may have finished for us and not in Codex's store, or the other way round. */
      const uncertain = new Set();
      const cutShort = [];
      const answer = (optionId) => {
        const request = agent.asked.find(({ isAnswered }) => !isAnswered);
        if (!request) return;
        request.isAnswered = true;
        if (optionId === "allow_once" && !request.withdrawn) allowed.push(request.toolCall.title.split(" ").at(-1));
        agent.write({ id: request.id, result: { outcome: { outcome: "selected", optionId } } });
      };
      const resume = () => session.request("session/resume", { cwd: session.cwd, mcpServers: [] });
      const prompt = async (text) => {
        const { refused, error } = await session.prompt(text);
        if (!error?.message.includes("SIGKILL")) return;
        if (refused) uncertain.add(text);
        cutShort.push(text.split(" ")[1]);
      };
      const actions = {
        allow: () => answer("allow_once"),
        decline: () => answer("decline"),
        stop: () => answer("cancel"),
        cancel: () => session.cancel(),
        close: () => requests.push(session.close(), resume()),
        resume: () => requests.push(resume()),
        tighten: () => requests.push(session.set("approval_policy", "untrusted")),
        relax: () => requests.push(session.set("approval_policy", "on-request")),
        async crash() {
          // An earlier crash may not have been made good yet.
          await untilCodexIsUp(agent);
          await sleep(100);
          process.kill(codexPid(agent), "SIGKILL");
          for (const item of completedItems(session.view).slice(-1)) uncertain.add(item);
        },
      };

      for (const [index, [name, pause]] of plan.entries()) {
        if (actions[name]) await actions[name]();
        else requests.push(prompt(`${name} file${index}x`));
        await sleep(pause);
      }
      await resume().catch(resume);
      session.cancel();
      // Every request gets its response, and every prompt its end. The harness fails on a second response.
      await Promise.allSettled(requests);
      await session.prompt("say file99x");

      expect(session.view.state.state).toBe("idle");
      expect(session.view.answer).toMatch(/Answer to file99x$/);
      expect(session.view.toolList.filter(({ status }) => !/completed|failed|cancelled/.test(status))).toEqual([]);
      expect(agent.asked.filter(({ isAnswered, withdrawn }) => !isAnswered && !withdrawn)).toEqual([]);
      expect(allowed).toEqual(
        expect.arrayContaining(readdirSync(session.cwd).filter((name) => name.startsWith("file"))),
      );

      const live = session.view;
      const wasNeverAnnounced = (item) =>
        cutShort.some((name) => item.endsWith(name)) && !completedItems(live).includes(item);
      const certain = (view) => completedItems(view).filter((item) => !uncertain.has(item) && !wasNeverAnnounced(item));
      await agent.resume(session, { replay: true });
      expect(certain(session.view)).toEqual(certain(live));
      const prompts = (view) => view.texts("user").filter((text) => !uncertain.has(text));
      if (version === 2) expect(prompts(session.view)).toEqual(prompts(live));
    },
  );
});
