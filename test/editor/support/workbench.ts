import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { openEditor } from "../../../src/editor/index.js";
import { createTestProfile, say } from "../../../src/testing/index.js";
import { commitAll } from "./steps.js";

/** The least editor that satisfies `EditorHost`. */
export class MemoryHost {
  buffers = new Map();
  revealed = [];
  editor = { windows: [], diagnostics: [] };
  beforeEdit = () => {};
  #ticks = 0;

  /** As the user would. */
  type(path, text) {
    this.buffers.set(path, { text, version: String(++this.#ticks), unsaved: true });
  }
  async snapshot({ path, load }) {
    if (load && !this.buffers.has(path)) {
      this.type(path, existsSync(path) ? readFileSync(path, "utf8") : "");
      this.buffers.get(path).unsaved = false;
    }
    return this.buffers.get(path);
  }
  async unsavedPaths() {
    return [...this.buffers].filter(([, { unsaved }]) => unsaved).map(([path]) => path);
  }
  async edit({ path, version, changes, finalNewline, save }) {
    this.beforeEdit();
    const before = this.buffers.get(path);
    if (before.version !== version) return { applied: false, reason: "stale" };
    const lines = before.text.replace(/\n$/, "").split("\n");
    for (const change of changes.toReversed()) lines.splice(change.start, change.removed, ...change.lines);
    this.type(path, lines.join("\n") + (finalNewline ? "\n" : ""));
    const after = Object.assign(this.buffers.get(path), { unsaved: !save, previous: before.text });
    if (save) writeFileSync(path, after.text);
    return { applied: true, after, step: after.version };
  }
  async undo({ path, step }) {
    const { version, previous } = this.buffers.get(path);
    if (version === step) this.type(path, previous);
    return version === step;
  }
  async moved({ path }) {
    this.buffers.delete(path);
  }
  async reload() {
    for (const [path, { text, unsaved }] of this.buffers) {
      if (unsaved || !existsSync(path) || readFileSync(path, "utf8") === text) continue;
      this.type(path, readFileSync(path, "utf8"));
      this.buffers.get(path).unsaved = false;
    }
  }
  async state() {
    return this.editor;
  }
  async reveal(request) {
    this.revealed.push(request);
  }
  async act() {
    return {};
  }
}

/** One profile for the file, and a fresh workspace for each test. */
export function useWorkbench(profileOptions = {}) {
  const bench = {
    engines: [],
    path: (name) => join(bench.root, name),
    disk: (name) => readFileSync(bench.path(name), "utf8"),
    put(name, content) {
      mkdirSync(dirname(bench.path(name)), { recursive: true });
      writeFileSync(bench.path(name), content);
    },
    /** Makes the workspace a repository with all its files committed. */
    commit: () => commitAll(bench.root),
    /** What the tools answered in the latest request's thread. */
    outputs: () => bench.model.requests.at(-1).toolOutputs,
    async open(options = {}) {
      const host = new MemoryHost();
      const { root, stateDirectory, profile } = bench;
      const engine = await openEditor({ root, host, stateDirectory, codex: { env: profile.env }, ...options });
      bench.engines.push(engine);
      const events = [];
      engine.on((event) => events.push(event));
      const view = (id, kind = "result") => engine.history.view(id, kind);
      const ended = async (turn) => {
        await expect.poll(async () => (await view(turn)).state).not.toBe("running");
        return view(turn);
      };
      const exchange = (id) => events.findLast((event) => event.exchange?.id === id).exchange;
      const answered = async (id) => {
        await expect.poll(() => exchange(id).state).not.toMatch(/queued|running/);
        return exchange(id);
      };
      return {
        ...engine,
        host,
        events,
        view,
        ended,
        answered,
        last: (type) => events.findLast((event) => event.type === type),
        type: (name, text) => host.type(bench.path(name), text),
        buffer: (name) => host.buffers.get(bench.path(name))?.text,
        select: (path, start, end, kind = "lines") => engine.inline.create({ path, kind, start, end }),
        async ask(id, prompt, ...steps) {
          bench.model.script(...steps, say("Explained."));
          return ended(await engine.inline.ask(id, prompt));
        },
        async chat(prompt, ...steps) {
          bench.model.script(...steps, say("Answered."));
          return answered(await engine.conversation.send(prompt));
        },
      };
    },
  };
  beforeAll(async () => {
    bench.profile = await createTestProfile(profileOptions);
    bench.model = bench.profile.model;
  });
  beforeEach(() => {
    bench.model.reset();
    bench.root = mkdtempSync(join(bench.profile.workspace, "w-"));
    bench.stateDirectory = mkdtempSync(join(bench.profile.root, "state-"));
  });
  afterEach(() => Promise.all(bench.engines.splice(0).map((engine) => engine.close())));
  afterAll(() => bench.profile.close());
  return bench;
}
