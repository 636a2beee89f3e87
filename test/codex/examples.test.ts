import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { call, createTestProfile, fail, hang, patch, run, say, waitFor } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { gate } from "./harness.js";
import { cuttingProxy, listeningCodex } from "./remote.js";

let profile, model;
beforeAll(async () => {
  profile = await createTestProfile();
  model = profile.model;
});
beforeEach(() => model.reset());
afterAll(() => profile.close());

// What users have copied from a release must keep working, so those copies are never edited.
describe.each(["examples", "test/compatibility/fixtures/examples-0.1.0"])("%s", (folder) => {
  const commandLine = (name, args = []) => [
    process.execPath,
    [resolve(`${folder}/${name}.mjs`), ...args],
    { cwd: profile.workspace, env: profile.env },
  ];
  const outputOf = async (name, ...args) => (await promisify(execFile)(...commandLine(name, args))).stdout;

  test("basics", async () => {
    model.script(say("It is empty."), say(["None ", "of them."]));
    expect(await outputOf("basics")).toBe("It is empty. (110 tokens)\nNone of them.\n");
  });

  test("structured output", async () => {
    model.script(say('{"languages":["Lua","TypeScript"],"hasTests":true}'));
    expect(await outputOf("structured-output")).toBe("Lua and TypeScript, with tests\n");
  });

  test("tools", async () => {
    model.script(call("find_order", { number: 17 }), ({ toolOutputs }) => say(JSON.parse(toolOutputs[0]).status));
    expect(await outputOf("tools")).toBe("shipped\n");
  });

  test("approvals over WebSocket", async () => {
    const file = join(profile.root, "token");
    await writeFile(file, "a-test-token\n");
    const server = await listeningCodex(profile, undefined, ["--ws-auth", "capability-token", "--ws-token-file", file]);
    onTestFinished(server.close);
    model.script(run("pwd"), run("pwd; touch more"), patch("*** Add File: more\n+x"), say("Done"));
    expect(await outputOf("approvals-over-websocket", server.url, file)).toMatch(
      /^accept: .*pwd\ndecline: .*touch more'\nrefused: item\/fileChange\/requestApproval\nDone\n$/,
    );
    expect(existsSync(join(profile.workspace, "more"))).toBe(false);
  });

  test("reconnecting", async () => {
    const server = await listeningCodex(profile);
    const proxy = await cuttingProxy(server.url);
    onTestFinished(() => Promise.all([proxy.close(), server.close()]));
    const rest = gate();
    model.script(waitFor(rest.opened), say("At length."));
    const output = outputOf("reconnecting", proxy.url);
    await expect.poll(() => model.requests.length).toBe(1);
    proxy.cut();
    rest.open();
    expect(await output).toMatch(/^The connection to Codex .*\nThreads resumed: 1\nAt length.\nTurns known: 1\n$/);
  });

  test("files and MCP", async () => {
    const server = [process.execPath, resolve("test/codex/fixtures/mcp-server.mjs"), "a server"];
    expect(await outputOf("files-and-mcp", "whoami", ...server)).toMatch(
      /^The note changed to: Hello\nexample offers: ask, whoami\n.*"I am a server"/,
    );
  });

  test("streaming to a browser", async () => {
    const child = spawn(...commandLine("streaming-to-sse"));
    onTestFinished(() => void child.kill());
    const url = String(await once(child.stdout, "data")).trim();
    const ask = () => fetch(`${url}ask?prompt=Hi`);
    model.script(say(["Two\n", "lines"]), fail(400, "No luck"), hang("Half"));

    expect(await (await fetch(url)).text()).toContain("EventSource");
    expect((await fetch(new URL("/ask?prompt=Hi", url))).status).toBe(404);
    expect(await (await ask()).text()).toBe('data: "Two\\n"\n\ndata: "lines"\n\n');
    expect(await (await ask()).text()).toContain("No luck");
    await (await ask()).body.cancel();
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});
