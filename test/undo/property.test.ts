import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { listTree, project } from "./project.js";

// Latin-1, a byte a character: "\xc3\xa9" is é, and "\xff" is no UTF-8 at all, which only Linux can name.
const PARTS = [
  "a",
  "b.txt",
  "-r f",
  ":(top)*",
  '\xc3\xa9\n"\\',
  ...(process.platform === "linux" ? ["\xff", "A"] : []),
];
const CONTENTS = ["", "one\n", "two\n", "one\r\n", "one\r\ntwo\n", "one\ntwo\r\n", "\xef\xbb\xbf$Id$", "\0\xff\r\n"];
const SETUPS = [
  {},
  { config: { "core.autocrlf": "true" } },
  { attributes: "* text eol=crlf ident\n" },
  { attributes: "*.txt filter=rot13\n", config: { "filter.rot13.clean": "tr a-z n-za-m" } },
];

const name = fc.array(fc.constantFrom(...PARTS), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
/** A number picks among the entries that exist, so that most edits hit one. */
const target = fc.oneof(name, fc.nat(), fc.nat());
const mode = fc.constantFrom(0o644, 0o755, 0o600);
const edit = fc.oneof(
  { weight: 4, arbitrary: fc.record({ target, write: fc.constantFrom(...CONTENTS) }) },
  fc.record({ target, mode }),
  fc.record({ target, link: fc.constantFrom("a", "..", "/nowhere", "\xff") }),
  fc.record({ target, folder: fc.constant(true) }),
  { weight: 2, arbitrary: fc.record({ target, remove: fc.constant(true) }) },
  fc.record({ target, moveTo: name }),
);
const edits = (maxLength) => fc.array(edit, { minLength: 1, maxLength, size: "max" });
const action = fc.oneof(
  { weight: 3, arbitrary: fc.record({ turn: edits(6) }) },
  { weight: 2, arbitrary: fc.record({ user: edits(2), commits: fc.boolean() }) },
  { weight: 3, arbitrary: fc.constant({ restore: "undo" }) },
  { weight: 2, arbitrary: fc.constant({ restore: "redo" }) },
);

const above = (name) =>
  name
    .split("/")
    .slice(0, -1)
    .map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));

function apply(root, change) {
  const at = (name) => Buffer.from(`${root}/${name}`, "latin1");
  const tree = listTree(root);
  const existing = Object.keys(tree).sort();
  const name = typeof change.target === "string" ? change.target : (existing[change.target % existing.length] ?? "a");
  const clear = (name) => fs.rmSync(at(name), { recursive: true, force: true });
  const makeRoom = (name, keepsFile = false) => {
    for (const folder of above(name).filter((folder) => tree[folder] !== "folder")) {
      clear(folder);
      fs.mkdirSync(at(folder));
    }
    if (!(keepsFile && tree[name]?.startsWith("file"))) clear(name);
  };
  if (change.mode) return tree[name]?.startsWith("file") && fs.chmodSync(at(name), change.mode);
  if (change.remove) return tree[name] && clear(name);
  if (change.moveTo) {
    const isRelated = `${name}/`.startsWith(`${change.moveTo}/`) || above(change.moveTo).includes(name);
    if (!tree[name] || isRelated) return;
    makeRoom(change.moveTo);
    return fs.renameSync(at(name), at(change.moveTo));
  }
  makeRoom(name, change.write !== undefined);
  if (change.folder) fs.mkdirSync(at(name));
  else if (change.link) fs.symlinkSync(Buffer.from(change.link, "latin1"), at(name));
  else fs.writeFileSync(at(name), change.write, "latin1");
}

/** The rule, on plain listings: a name that is still as in `from` becomes as in `to`, where the tree has room for it. */
function restored(now, from, to, names) {
  const tree = { ...now };
  const open = names.filter((name) => now[name] === from[name]).sort();
  for (const name of open.toReversed()) {
    if (!Object.keys(tree).some((other) => other.startsWith(`${name}/`))) delete tree[name];
  }
  for (const name of open.filter((name) => to[name] && !tree[name])) {
    if (above(name).some((folder) => tree[folder] && tree[folder] !== "folder")) continue;
    for (const folder of above(name)) tree[folder] = "folder";
    tree[name] = to[name];
  }
  return { tree, taken: open.filter((name) => tree[name] === to[name]) };
}

test("undo and redo give exactly the expected bytes, whatever turns and the user do", async () => {
  const seen = { undo: 0, redo: 0, conflicts: 0 };
  const actions = fc.array(action, { minLength: 6, maxLength: 10 });
  const scenario = fc.tuple(fc.constantFrom(...SETUPS), edits(14), edits(4), actions);
  await fc.assert(
    fc.asyncProperty(scenario, async ([{ config, attributes }, committed, uncommitted, actions]) => {
      const work = project({}, { config });
      work.write(".git/info/attributes", attributes ?? "");
      for (const change of committed) apply(work.root, change);
      work.commit();
      for (const change of uncommitted) apply(work.root, change);
      const stacks = { undo: [], redo: [] };

      for (const { turn, user, commits, restore } of actions) {
        const before = work.list();
        const gitBefore = listTree(work.path(".git"), { withTimes: true });
        if (user) {
          for (const change of user) apply(work.root, change);
          if (commits) work.commit();
          continue;
        }
        if (turn) {
          const changes = await work.turn(() => turn.map((change) => apply(work.root, change)));
          const after = work.list();
          const names = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
          expect(changes && { problem: changes.problem, gaps: changes.gaps }).toEqual(
            names.length ? { gaps: [] } : undefined,
          );
          if (names.length > 0) stacks.undo.push({ before, after, names, reverted: [] });
        } else {
          const plan = await work.history.plan(restore);
          const past = stacks[restore].pop();
          expect(Boolean(plan)).toBe(Boolean(past));
          if (!past) continue;
          expect(work.list()).toEqual(before);
          const result = await plan.apply();
          const isUndo = restore === "undo";
          const { tree, taken } = isUndo
            ? restored(before, past.after, past.before, past.names)
            : restored(before, past.before, past.after, past.reverted);
          expect(work.list()).toEqual(tree);
          expect(result.failures).toEqual([]);
          past.reverted = isUndo
            ? [...new Set([...past.reverted, ...taken])]
            : past.reverted.filter((name) => !taken.includes(name) && before[name] !== past.after[name]);
          if (!isUndo && taken.length === 0 && past.reverted.length > 0) stacks.redo.unshift(past);
          else stacks[isUndo ? "redo" : "undo"].push(past);
          seen[restore] += taken.length;
          seen.conflicts += result.conflicts.length;
        }
        expect(listTree(work.path(".git"), { withTimes: true })).toEqual(gitBefore);
      }
    }),
    { seed: Number(process.env.UNDO_SEED ?? 1), numRuns: Number(process.env.UNDO_RUNS ?? 20), endOnFailure: true },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});
