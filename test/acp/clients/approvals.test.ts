import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { patch, run, say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { CLIENT_PROFILES } from "../../../src/acp/client-profiles.js";
import { toPermissionRequest } from "../../../src/acp/v1/permission.js";
import { buttonsFor } from "../../../src/acp/view/buttons.js";
import { describeChanges } from "../../../src/session/projection/file-changes.js";
import { read, sharedAgent, startAgent, ZED } from "../harness/index.js";

const ASK = "session/request_permission";
const textsOf = ({ content }) => content.map((part) => part.content?.text ?? part.type);

describe("in Zed", () => {
  const shared = sharedAgent(1, { capabilities: ZED, clientName: "zed" });

  async function ask(step, files = {}, optionId = "decline") {
    const session = await shared.session();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(session.cwd, name), text);
    shared.agent.choose(optionId);
    shared.model.script(step, say("Done"));
    await session.prompt("Go");
    return { session, ...shared.agent.askedFor(ASK).at(-1).params };
  }

  test("the title and the first thing shown name every file with its verb, and so does a label over each diff", async () => {
    const edit = (name) => `*** Update File: ${name}\n@@\n-a\n+b\n`;
    const files = { "__init__.py": "a\n", "b.js": "a\n", "old.txt": "gone\n" };
    const { toolCall } = await ask(patch(`${edit("__init__.py")}${edit("b.js")}*** Delete File: old.txt`), files);
    expect(toolCall.title).toBe(String.raw`Edit \_\_init\_\_.py, b.js; Delete old.txt`);
    const labels = ["**Edit** `__init__.py`", "**Edit** `b.js`", "**Delete** `old.txt`"];
    expect(textsOf(toolCall)).toEqual([labels.join(", "), ...labels.flatMap((label) => [label, "diff"])]);
    expect(toolCall.locations.map(({ line }) => line)).toEqual([0, 0, 0]);
  });

  test("adding a file that exists shows the text that is lost, also once it is done", async () => {
    const files = { "notes.txt": "a week\nof work" };
    const { session, toolCall } = await ask(patch("*** Add File: notes.txt\n+new"), files, "allow_once");
    const shown = { title: "Overwrite notes.txt", content: [{ oldText: "a week\nof work", newText: "new\n" }] };
    expect(toolCall).toMatchObject(shown);
    expect(session.view.toolList).toMatchObject([{ ...shown, status: "completed" }]);
  });

  test.each([
    ["a week\n", "This text is lost:\n```\na week\n```"],
    ["\0binary", "Its content is lost, and cannot be shown."],
  ])("moving onto a file that holds %j says so", async (content, warning) => {
    const move = patch("*** Update File: a.txt\n*** Move to: b.txt\n@@\n-a\n+b");
    const { toolCall } = await ask(move, { "a.txt": "a\n", "b.txt": content });
    expect(toolCall.title).toBe("Move a.txt → b.txt (overwrites it)");
    expect(textsOf(toolCall)).toEqual(["diff", `\`b.txt\` exists. ${warning}`]);
  });

  test("a command's terminal has the reason, harmlessly, and says that it leaves the sandbox", async () => {
    const { session, toolCall } = await ask(run("echo __x__", { escalate: "To publish\u001b[8m" }));
    expect(toolCall.title).toBe("echo __x__");
    expect(session.view.outputOf(toolCall)).toContain("To publish [8m\r\nIt runs outside the sandbox");
  });

  test("a compact row that asks names no terminal, and shows its command", async () => {
    const { toolCall } = await ask(run("cat /etc/hostname", { escalate: "To look" }));
    expect(toolCall.title).toBe("cat /etc/hostname");
    expect(textsOf(toolCall)).toEqual([expect.stringMatching(/To look\n\nIt runs outside the sandbox/)]);
  });

  test("an edit offers workspace-write, which applies from the next turn and says so", async () => {
    const { session } = await ask(patch("*** Add File: a.txt\n+a"), { "b.txt": "mine\n" }, "allow_workspace_write");
    expect(read(session.cwd, "a.txt")).toBe("a\n");
    expect(session.view.of("current_mode_update").at(-1).currentModeId).toBe("workspace-write");
    expect(session.view.warnings).toContain("apply from the next turn");

    shared.model.script(patch("*** Add File: b.txt\n+b\n*** Add File: c.txt\n+c"), say("Done"));
    await session.prompt("More");
    expect(shared.agent.askedFor(ASK)).toHaveLength(1);
    const unasked = session.view.toolList.at(-1);
    expect(unasked.title).toBe("Overwrite b.txt; Create c.txt");
    expect(unasked.content[2]).toMatchObject({ oldText: "mine\n", newText: "b\n" });
  });
});

test("with the flag a question expires even where a person answers, and the model is told why", async () => {
  const args = ["--client", "zed", "--interaction-timeout-seconds", "0.1"];
  const { agent, model } = await startAgent(1, { args });
  model.script(patch("*** Add File: a.txt\n+a"), say("Done"));
  await (await agent.newSession()).prompt("Go");
  expect(JSON.stringify(model.requests.at(-1).body.input.at(-1))).toContain("Nobody answered");
});

test("an option that this client was not offered grants nothing", async () => {
  const { agent, model, profile } = await startAgent(1);
  agent.choose("allow_workspace_write");
  model.script(patch("*** Add File: a.txt\n+a"), say("Done"));
  await (await agent.newSession()).prompt("Go");
  expect(readdirSync(profile.workspace)).toEqual([]);
});

test.each([
  ["generic", "once session permanent refuse stop"],
  ["zed", "once session permanent switchMode refuse stop"],
  ["codecompanion", "once session refuse"],
  ["avante", "once refuse"],
  ["agent-shell", "once session permanent switchMode stop"],
])("%s gets the buttons: %s", (name, offered) => {
  const effects = ["once", "session", "permanent", "switchMode", "refuse", "stop"];
  const options = effects.map((effect) => ({ optionId: effect, effect }));
  expect(buttonsFor(CLIENT_PROFILES[name], options)).toEqual(offered.split(" ").map((optionId) => ({ optionId })));
});

describe("a client that shows little of an approval", () => {
  const added = { path: "/p/a.txt", kind: { type: "add" }, diff: "new\n" };
  const deleted = { path: "/p/b.txt", kind: { type: "delete" }, diff: "lost\n" };
  const shown = (name, toolCall, description?) =>
    toPermissionRequest({ toolCall, description, options: [] }, CLIENT_PROFILES[name], []).toolCall;

  test("CodeCompanion gets a diff only where that says it all, and otherwise everything in the title", () => {
    expect(shown("codecompanion", describeChanges([added], "/p")).content).toMatchObject([{ type: "diff" }]);
    const several = shown("codecompanion", describeChanges([added, deleted], "/p"));
    expect(several.content).toEqual([]);
    expect(several.title).toMatch(/^`Create a.txt; Delete b.txt`.*\+new.*-lost/s);
    expect(shown("codecompanion", describeChanges([deleted], "/p")).title).toMatch(/Delete b.txt.*-lost/s);
    expect(shown("codecompanion", { kind: "execute", title: "make" }, "To build").title).toMatch(/make.*To build/s);
  });

  test("avante gets an empty old text for a new file", () => {
    expect(shown("avante", describeChanges([added], "/p")).content).toMatchObject([{ oldText: "", newText: "new\n" }]);
  });
});
