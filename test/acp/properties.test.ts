import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { CLIENT_PROFILES } from "../../src/acp/client-profiles.js";
import { toToolCall } from "../../src/acp/v1/tool-calls.js";
import { toDiff } from "../../src/acp/v2/diff.js";
import { v2Outlet } from "../../src/acp/v2/outlet.js";
import { Output } from "../../src/acp/wire/output.js";
import { unwrapCommand } from "../../src/codex/items/script.js";
import { describeChanges } from "../../src/session/projection/file-changes.js";
import { Timeline } from "../../src/session/projection/timeline.js";
import { View } from "./harness/view.js";

const seeded = (numRuns) => ({ seed: 1, numRuns });
const fileText = fc
  .array(fc.constantFrom("a\n", "b\r\n", "é😀\n", "\n", "-- x\n", "++ y\n", "@@ z\n", "\\ w\n", "end"), {
    maxLength: 12,
  })
  .map((parts) => parts.join(""));

function update(path, before, after, context, move_path = null) {
  const patch = createTwoFilesPatch("", "", before, after, undefined, undefined, { context });
  const hunks = before === after ? "" : patch.slice(patch.indexOf("\n@@") + 1);
  return { path, kind: { type: "update", move_path }, diff: move_path ? `${hunks}\n\nMoved to: ${move_path}` : hunks };
}

test("Git applies every v2 patch, whatever the names and line endings", () => {
  const root = mkdtempSync(join(tmpdir(), "patches-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const name = fc.constantFrom("plain", "with space", "é", 'quo"te', "line\nbreak", "back\\slash");
  fc.assert(
    fc.property(name, fileText, fileText, (stem, before, after) => {
      fc.pre(before !== after);
      const cwd = mkdtempSync(join(root, "case-"));
      const [added, deleted, edited, old, moved] = ["added", "deleted", "edited", "old", "moved"].map(
        (role) => `${stem}.${role}`,
      );
      for (const file of [deleted, edited, old]) writeFileSync(join(cwd, file), before);
      const changes = [
        { path: added, kind: { type: "add" }, diff: after },
        { path: deleted, kind: { type: "delete" }, diff: before },
        update(edited, before, after, 1),
        update(old, before, after, 1, moved),
      ];
      execFileSync("git", ["apply", "-p0", "--whitespace=nowarn"], { cwd, input: toDiff(changes).patch.text });
      expect([added, edited, moved].map((file) => readFileSync(join(cwd, file), "utf8"))).toEqual([
        after,
        after,
        after,
      ]);
      expect([deleted, old].filter((file) => existsSync(join(cwd, file)))).toEqual([]);
    }),
    seeded(40),
  );
});

test("a v1 diff has both sides exactly, and its location is the first line that differs", () => {
  fc.assert(
    fc.property(fileText, fileText, (before, after) => {
      fc.pre(before !== after);
      const call = { type: "tool", id: "1", ...describeChanges([update("/p/f", before, after, 100)], "/p") };
      const [old, now] = [before, after].map((text) => text.split(/(?<=\n)/));
      const firstDifference = [...now, undefined].findIndex((line, index) => line !== old[index]);
      expect(toToolCall(call, CLIENT_PROFILES.generic, false)).toMatchObject({
        content: [{ oldText: before, newText: after }],
        locations: [{ line: firstDifference + 1 }],
      });
    }),
    seeded(300),
  );
});

test("a command is shown as the shell reads it, or else with its wrapper", () => {
  const script = fc.string({ unit: fc.constantFrom("a", " ", "'", '"', "\\", "$", "\n", "é"), minLength: 1 });
  fc.assert(
    fc.property(script, (text) => {
      const single = `'${text.replaceAll("'", `'"'"'`)}'`;
      for (const quoted of [single, `"${text.replace(/["\\$]/g, "\\$&")}"`])
        expect(unwrapCommand(`/bin/bash -lc ${quoted}`)).toBe(text);
      for (const other of [`/tmp/bash -lc ${single}`, `/bin/bash -lc ${single} more`])
        expect(unwrapCommand(other)).toBe(other);
    }),
    seeded(300),
  );
});

test("whichever deltas arrive, and however they interleave, live ends up as replay does", async () => {
  const pieces = fc.array(fc.record({ text: fc.string({ unit: "grapheme", minLength: 1 }), arrives: fc.boolean() }), {
    minLength: 1,
  });
  const item = fc.record({ isCommand: fc.boolean(), pieces });
  const project = async (feed) => {
    const view = new View(2, expect.unreachable);
    const write = (chunk, _, done) => {
      for (const line of String(chunk).trimEnd().split("\n")) view.apply(JSON.parse(line).params.update);
      done();
    };
    const output = new Output(new Writable({ write }));
    feed(new Timeline({ cwd: "/p" }, v2Outlet(output, "s", false, {}).send));
    await output.written();
    return [
      view.texts("agent").sort(),
      view.toolList.map((tool) => [tool.toolCallId, tool.status, view.outputOf(tool)]).sort(),
    ];
  };
  await fc.assert(
    fc.asyncProperty(fc.array(item, { maxLength: 4 }), fc.infiniteStream(fc.nat()), async (items, choices) => {
      const finals = items.map(({ isCommand, pieces }, index) => {
        const text = pieces.map((piece) => piece.text).join("");
        const command = {
          type: "commandExecution",
          command: "x",
          cwd: "/p",
          commandActions: [],
          status: "completed",
          exitCode: 0,
          aggregatedOutput: text,
        };
        return { id: `item${index}`, ...(isCommand ? command : { type: "agentMessage", text }) };
      });
      const queues = finals.map((item, index) => {
        const method = items[index].isCommand ? "item/commandExecution/outputDelta" : "item/agentMessage/delta";
        const deltas = items[index].pieces
          .filter(({ arrives }) => arrives)
          .map(({ text }) => ({ method, params: { itemId: item.id, delta: text } }));
        return [
          { method: "item/started", params: { item } },
          ...deltas,
          { method: "item/completed", params: { item } },
        ];
      });
      const live = await project((timeline) => {
        for (let open = queues; open.length > 0; open = open.filter(({ length }) => length))
          timeline.observe(open[choices.next().value % open.length].shift());
      });
      expect(live).toEqual(await project((timeline) => finals.map((item) => timeline.complete(item, "turn"))));
    }),
    seeded(200),
  );
});
