import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { call, run, say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { CLIENT_PROFILES } from "../../../src/acp/client-profiles.js";
import { withTypedWordsMarked } from "../../../src/acp/v1/prompt-blocks.js";
import { bundledCodexPath } from "../../../src/codex/binary.js";
import { blockOf, blocksOfPreview } from "../../../src/session/projection/attachments.js";
import { typedWords } from "../../../src/session/projection/typed-words.js";
import { inBothVersions, profileFor, sharedAgent, startAgent, stdioServer } from "../harness/index.js";

const text = (text) => ({ type: "text", text });
const CART = { type: "resource", resource: { uri: "file:///p/cart.js", text: `\`\`\`\n${"x".repeat(9000)}\n` } };
const LINK = { type: "resource_link", name: "a b.js", uri: "file:///p/a b.js" };

test.each([
  ["generic", [text("fix "), CART, text(" rounding")], "fix @cart.js rounding"],
  ["generic", [LINK, text(" is slow")], "@a b.js is slow"],
  ["generic", [LINK, text("/status"), text("<selected_code>x</selected_code>")], "/status"],
  ["generic", [text("<b>bold</b>")], "<b>bold</b>"],
  ["agent-shell", [text("/review"), LINK], "/review @a b.js"],
  ["codecompanion", [text("Sharing the following file as context: /p/a.js"), text("/compact")], "/compact"],
  [
    "avante",
    [LINK, ...["new", "old"].map((said) => text(`<previous_user_message>${said}</previous_user_message>`))],
    "new",
  ],
  [
    "avante",
    [
      ...["old", "new"].map((said) => text(`<previous_user_message>${said}</previous_user_message>`)),
      text("<system_context>Continuing from previous ACP session with 2 recent messages</system_context>"),
    ],
    "new",
  ],
])("the typed words, from %s: %#", (name, blocks, typed) => {
  const marked = withTypedWordsMarked(blocks, CLIENT_PROFILES[name]);
  expect(typedWords(marked.map((block) => (block.type === "text" ? blockOf(block.text) : block)))).toBe(typed);
  if (name === "generic") return;
  const preview = marked.map((block) => block.text ?? `[@${block.name}](${block.uri})`).join("");
  expect(typedWords(blocksOfPreview(preview))).toBe(typed);
});

inBothVersions("what a client sends beside the words", (version) => {
  const shared = sharedAgent(version);

  test("titles, commands and replay go by the typed words", async () => {
    const session = await shared.session();
    shared.model.fallback = say("Done");
    const prompt = [text("fix "), CART, text(" rounding")];
    await session.prompt(prompt);
    expect(session.view.of("session_info_update")[0].title).toBe("fix @cart.js rounding");
    const { sessions } = await shared.agent.request("session/list", { cwd: session.cwd });
    expect(sessions[0].title).toBe("fix @cart.js rounding");

    expect((await session.prompt([text("/compact "), CART])).stopReason).toBe("end_turn");
    await session.prompt([LINK, text("/rename About "), CART, text("<system_context>x</system_context>")]);
    expect(session.view.of("session_info_update").at(-1).title).toBe("About @cart.js");
    const { view } = await shared.agent.resume(session, { replay: true });
    expect([...view.messages.values()][0].content).toEqual(prompt);
  });

  test("a blob becomes a private file that the model can open, until the session is deleted", async () => {
    const session = await shared.agent.newSession({ cwd: shared.folder() });
    const blob = Buffer.from("a,b\n1,2\n").toString("base64");
    const savedPath = ({ userTexts }) => JSON.parse(/Saved as: (.*)/.exec(userTexts.at(-1))[1]);
    shared.model.script((request) => run(`cat '${savedPath(request)}'`), say("Done"));
    const resource = { uri: "file:///x/..%2F..%2Fmy%20data.csv", mimeType: "text/csv", blob };
    await session.prompt([text("Sum it"), { type: "resource", resource }]);
    const path = savedPath(shared.model.requests[0]);
    expect(shared.model.requests[1].toolOutputs[0]).toContain("1,2");
    expect(path).toMatch(new RegExp(`attachments.${session.id}.\\w+.[_.]*my_data.csv$`));
    expect([path, dirname(path)].map((one) => statSync(one).mode & 0o077)).toEqual([0, 0]);

    const { view } = await shared.agent.resume(session, { replay: true });
    expect(readFileSync(fileURLToPath([...view.messages.values()][0].content[1].uri), "base64")).toBe(blob);
    await session.request("session/delete");
    expect(existsSync(path)).toBe(false);
  });

  test("a server's env may be absent or a map, and an SSE server is skipped with a notice", async () => {
    const { env: _, ...bare } = stdioServer(version, "bare");
    const mapped = { ...stdioServer(version, "mapped"), env: { LABEL: "a map" } };
    const session = await shared.session({
      mcpServers: [bare, mapped, { type: "sse", name: "old", url: "http://127.0.0.1:1/" }],
    });
    shared.model.script(
      call("whoami", {}, { namespace: "mcp__mapped" }),
      call("whoami", {}, { namespace: "mcp__bare" }),
      say("Done"),
    );
    await session.prompt("Go");
    expect(session.view.toolList.map((tool) => session.view.outputOf(tool))).toEqual(["I am a map", "I am undefined"]);
    expect(session.view.warnings).toContain("Skipped the MCP server old: Codex does not speak SSE");
  });

  test.each(["open", "closed"])("a session that is %s follows its renamed folder, and no other", async (state) => {
    const session = await shared.session();
    shared.model.script(say("Done"), run("pwd"), say("Done"));
    await session.prompt("Go");
    if (state === "closed") await session.close();
    const elsewhere = shared.agent.resume({ id: session.id, cwd: shared.folder() });
    await expect(elsewhere).rejects.toThrow("Open that folder");

    const cwd = `${session.cwd} renamed`;
    renameSync(session.cwd, cwd);
    const moved = await shared.agent.resume({ id: session.id, cwd }, { replay: true });
    await moved.prompt("Where?");
    expect(shared.model.requests.at(-1).toolOutputs.at(-1)).toContain(cwd);
  });
});

describe.skipIf(process.platform === "win32")("a wrapper that prints before Codex does", () => {
  async function wrapped(script) {
    const profile = await profileFor();
    const path = join(profile.root, "wrapper");
    writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return (await startAgent(1, { profile, args: ["--codex-path", path] })).agent;
  }

  test("its text is skipped", async () => {
    const agent = await wrapped(`printf 'Now using {node}\\nno newline'; exec '${bundledCodexPath()}' "$@"`);
    expect((await agent.newSession()).id).toBeTruthy();
  });

  test("its text is quoted if Codex never speaks", async () => {
    await expect((await wrapped("echo Please log in")).newSession()).rejects.toThrow("It printed: Please log in");
  });
});
