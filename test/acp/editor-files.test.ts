import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, patch, run, say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { read, sharedAgent, startAgent, WRITABLE } from "./harness/index.js";

const args = ["--editor-files"];
const capabilities = { fs: { readTextFile: true, writeTextFile: true } };

/** An editor whose buffers are never saved. */
function editorOn(agent, buffers) {
  agent.handlers["fs/read_text_file"] = ({ path }) =>
    path in buffers || existsSync(path)
      ? { content: buffers[path] ?? read(path) }
      : Promise.reject({ code: -32002, message: "Not found" });
  agent.handlers["fs/write_text_file"] = ({ path, content }) => {
    buffers[path] = content;
    return {};
  };
  return buffers;
}

const rewrite = (path, content) => (request) => {
  const revision = /"revision":\s*"([^"]+)"/.exec(request.toolOutputs.at(-1).replaceAll('\\"', '"'))[1];
  return call("write_file", { path, content, revision });
};

describe.each(["gpt-5.5", "gpt-6.3-astra"])("--editor-files with %s", (model) => {
  const shared = sharedAgent(1, { model, args, capabilities, config: WRITABLE });

  async function sessionWithUnsavedFile() {
    const session = await shared.session();
    const path = join(session.cwd, "é.txt");
    writeFileSync(path, "saved\n");
    return { session, path, buffers: editorOn(shared.agent, { [path]: "one\r\nunsaved\r\n" }) };
  }

  test("the approval policy that always asks also does so here", async () => {
    const { session, path, buffers } = await sessionWithUnsavedFile();
    await session.set("approval_policy", "untrusted");
    shared.agent.choose("decline");
    shared.model.script(call("read_file", { path }), rewrite(path, "edited"), say("Done"));
    await session.prompt("Go");
    expect(shared.agent.askedFor("session/request_permission")).toHaveLength(1);
    expect(buffers[path]).toContain("unsaved");
  });

  test("the model reads unsaved text, and its edit lands in the editor as a diff, live and in replay", async () => {
    const { session, path, buffers } = await sessionWithUnsavedFile();
    expect(session.values.mode).toBe("workspace-write");
    shared.model.script(call("read_file", { path: "é.txt" }), rewrite("é.txt", "one\r\nedited\r\n"), say("Done"));
    await session.prompt("Go");

    expect(shared.model.requests[1].toolOutputs[0]).toContain("unsaved");
    expect(JSON.stringify(shared.model.requests[0].body)).toContain("Never use apply_patch");
    expect([buffers[path], read(path), shared.agent.askedFor("session/request_permission")]).toEqual([
      "one\r\nedited\r\n",
      "saved\n",
      [],
    ]);
    const shown = [
      { kind: "read", status: "completed", locations: [{ path }] },
      {
        kind: "edit",
        status: "completed",
        locations: [{ path, line: 2 }],
        content: [{ type: "diff", path, oldText: "one\nunsaved\n", newText: "one\nedited\n" }],
      },
    ];
    expect(session.view.toolList).toMatchObject(shown);
    await shared.agent.resume(session, { replay: true });
    expect(session.view.toolList).toMatchObject(shown);
  });

  test.each([
    ["allow_once", "edited\r\n", "completed"],
    ["decline", "one\r\nunsaved\r\n", "failed"],
  ])("in read-only mode an edit is asked about with its diff: %s", async (choice, text, status) => {
    const { session, path, buffers } = await sessionWithUnsavedFile();
    await session.set("mode", "read-only");
    await session.close();
    expect((await shared.agent.resume(session)).values.mode).toBe("read-only");
    shared.agent.choose(choice);
    shared.model.script(call("read_file", { path }), rewrite(path, "edited\n"), say("Done"));
    await session.prompt("Go");
    expect(shared.agent.askedFor("session/request_permission")).toMatchObject([
      { toolCall: { content: [{ type: "diff", path, newText: "edited\r\n" }] } },
    ]);
    expect([buffers[path], session.view.toolList[1].status]).toEqual([text, status]);
  });

  test("the shell only reads and native patches are refused, also after resume and fork", async () => {
    const { session, path } = await sessionWithUnsavedFile();
    const expectConfined = async (opened) => {
      shared.model.script(
        run("cat é.txt; touch by-shell 2>&1"),
        patch("*** Add File: by-patch\n+x"),
        call("read_file", { path }),
        say("Done"),
      );
      await opened.prompt("Go");
      const [shell, , viaEditor] = shared.model.requests.at(-1).toolOutputs.slice(-3);
      expect([shell, viaEditor]).toEqual([
        expect.stringMatching(/saved.*Read-only/s),
        expect.stringContaining("unsaved"),
      ]);
      expect(["by-shell", "by-patch"].filter((name) => existsSync(join(session.cwd, name)))).toEqual([]);
    };
    await expectConfined(session);
    await expectConfined(await shared.agent.fork(session));
    await session.close();
    await expectConfined(await shared.agent.fork(session));
    await expectConfined(await shared.agent.resume(session));
    expect(shared.agent.askedFor("session/request_permission")).toEqual([]);
  });
});

test.each([1, 2])("a v%i client without fs gets a clear error", async (version) => {
  const { agent } = await startAgent(version, { args });
  await expect(agent.newSession()).rejects.toThrow("fs.readTextFile and fs.writeTextFile");
});

test("a session that began without the flag cannot gain it", async () => {
  const { agent, profile } = await startAgent(1);
  const session = await agent.newSession();
  await session.close();
  const { agent: next } = await startAgent(1, { profile, args, capabilities });
  await expect(next.resume(session)).rejects.toThrow("began without --editor-files");
});

test.each([[[]], [["--allow-sensitive-paths"]]])("a file that looks secret is read only with %j", async (extra) => {
  const { agent, profile, model } = await startAgent(1, { args: [...args, ...extra], capabilities });
  writeFileSync(join(profile.workspace, ".env"), "A=planted\n");
  editorOn(agent, {});
  model.script(call("read_file", { path: ".env" }), say("Done"));
  await (await agent.newSession()).prompt("Go");
  expect(model.requests.at(-1).toolOutputs[0].includes("planted")).toBe(extra.length > 0);
});

test("a permission profile that the file tools cannot enforce is refused, with a way out that works", async () => {
  const config = { default_permissions: "notes", permissions: { notes: { extends: ":workspace" } } };
  const { agent, profile } = await startAgent(1, { args, capabilities, config });
  await expect(agent.newSession()).rejects.toThrow(/profile "notes".* -c 'default_permissions=":read-only"'/);
  const plain = [...args, "-c", 'default_permissions=":read-only"'];
  const { agent: next } = await startAgent(1, { profile, args: plain, capabilities });
  expect((await next.newSession()).values.mode).toBe("read-only");
});
