import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fail, patch, say, waitFor } from "codex-bridge/testing";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { execute } from "../cli/program.js";
import { gate, ownClient, ownProfile } from "./harness.js";

/** Node 20 runs neither TypeScript nor `await using`. The result is inside the package, where its name resolves. */
async function compiled(name) {
  const [source, outfile] = [`examples/${name}.ts`, resolve(`.cache/examples/${name}.mjs`)];
  expect(readFileSync(source, "utf8").trimEnd().split("\n").length).toBeLessThan(40);
  await build({ entryPoints: [source], outfile, target: "node20" });
  return outfile;
}

test("the CI bot fixes 20 files at once, each thread only its own, and accounts for a failure", async () => {
  const { model, workspace, env } = await ownProfile({ strict: true });
  const files = Array.from({ length: 20 }, (_, index) => `file${index}.js`);
  for (const file of [...files, "other.js"]) writeFileSync(join(workspace, file), "var a\n");
  const step = ({ userTexts, toolOutputs }) => {
    const file = userTexts.at(-1).split(" ").at(-1);
    const edit = (name) => patch(`*** Update File: ${name}\n@@\n-var a\n+let a`);
    if (toolOutputs.length === 0) return edit(file === "file1.js" ? "other.js" : file);
    if (file === "file0.js") return fail(400, "No luck");
    const skipped = { outcome: "skipped", reason: "Refused" };
    return say(JSON.stringify({ value: file === "file1.js" ? skipped : { outcome: "fixed", summary: "Uses let" } }));
  };
  model.script(...files.flatMap(() => [step, step]));
  const program = await compiled("fix-in-parallel");
  const { status, stdout, stderr } = await execute(process.execPath, [program, ...files], { cwd: workspace, env });

  expect(status).toBe(1);
  expect(stderr.match(/Uses let/g)).toHaveLength(18);
  for (const line of [/file0.js: .*No luck/, /file1.js: skipped/, /^4290 tokens$/m]) expect(stderr).toMatch(line);
  expect(stdout.match(/^\+let a$/gm)).toHaveLength(19);
  const unchanged = [...files, "other.js"].filter((file) => readFileSync(join(workspace, file), "utf8") === "var a\n");
  expect(unchanged).toEqual(["file1.js", "other.js"]);
});

test("the web backend streams, lets a reloaded page rejoin, lists, resumes and tells errors apart", async () => {
  const { model, workspace, env } = await ownProfile();
  const child = spawn(process.execPath, [await compiled("web-backend"), "0"], {
    cwd: workspace,
    env: { ...env, TOKEN: "t" },
  });
  onTestFinished(() => child.kill() && once(child, "close"));
  const base = `http://127.0.0.1:${JSON.parse(await once(child.stdout, "data")).port}/`;
  const send = (path, body) =>
    fetch(base + path, { method: body ? "POST" : "GET", body, headers: { authorization: "Bearer t" } });
  const linesOf = async (response) =>
    (await response.text())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const rest = gate();
  model.script(say("Looking", { commentary: true }), waitFor(rest.opened), say("One"), say("Two"));

  let id;
  const input = Readable.fromWeb((await send("", "First")).body);
  for await (const line of createInterface({ input })) {
    id ??= JSON.parse(line).id;
    if (line.includes("Looking")) break;
  }
  input.destroy();
  expect((await send(id, "Too soon")).status).toBe(409);
  const rejoined = await send(id);
  rest.open();
  const lines = await linesOf(rejoined);
  expect(lines.flatMap(({ params }) => params?.delta ?? [])).toEqual(["Looking", "One"]);
  expect([lines[0].history, lines.at(-1).text]).toEqual([[], "One"]);

  const second = await linesOf(await send(id, "Second"));
  expect([second[0].history.map(({ text }) => text), second.at(-1).text]).toEqual([["One"], "Two"]);
  expect(await linesOf(await send(""))).toMatchObject([{ id, preview: "First" }]);
  await (await ownClient({ env })).resumeThread(id);
  const refusals = await Promise.all([send("nope"), send(randomUUID()), send(id), fetch(base)]);
  expect(refusals.map(({ status }) => status)).toEqual([400, 404, 423, 401]);
});
