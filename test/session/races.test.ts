// `RACE_SEED=N RACE_RUNS=1` repeats one failing sequence exactly.
import { setImmediate as settle } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { rightsOf, within } from "../../src/codex/rights/rights.js";
import { Setup } from "../../src/session/setup/setup.js";
import { Prompt } from "../../src/session/work/prompt.js";
import { Work } from "../../src/session/work/work.js";
import { FakeThread, PROFILES, settingsFor } from "./fake-thread.js";

const FIRST_SEED = Number(process.env.RACE_SEED ?? 1);
const RUNS = Number(process.env.RACE_RUNS ?? 10_000);
const STEPS = 40;
const DIRECTORIES = [[], ["/x"], ["/y"], ["/x", "/y"]];
const DISK_FULL = new Error("The disk is full");
const WEIGHTS = {
  ...{ prompt: 5, command: 1, cancel: 2, setMode: 3, setDirectories: 3, toggleDisk: 1, passDeadline: 1, handle: 10 },
  ...{ process: 10, reply: 10, deliver: 10, announce: 6, finishTurn: 3, refuse: 1, timeOut: 1, startOwnTurn: 1 },
};
const MOVES = [...Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(2 * weight).fill(name)), "crash"];
/** What happens by itself in the end. */
const DUE = ["process", "reply", "announce", "deliver", "handle"];

/** Mulberry32. Gives a whole number below `count`. */
function picker(seed) {
  let state = seed;
  return (count) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % Math.max(count, 1);
  };
}

/** `Work` and `Setup` over a fake thread, beside a plain account of what their user has been told. */
class Race {
  problems = [];
  prompts = [];
  /** The events that wait in the session's queue. */
  #unhandled = [];
  #deadlines = [];
  #isDiskFull = false;
  #isShownRunning = false;
  #isToldOfExcess = false;

  constructor(pick) {
    const profile = PROFILES[pick(PROFILES.length)];
    const thread = new FakeThread(profile);
    this.pick = pick;
    this.thread = thread;
    this.accepted = this.stored = { profile, directories: [] };
    thread.on((event) => this.#unhandled.push(event));
    thread.onSent = (messageId) => this.#begins(messageId);
    const show = (isRunning) => () => {
      this.hold(this.#isShownRunning !== isRunning, "running and idle alternate");
      this.#isShownRunning = isRunning;
    };
    this.work = new Work({
      thread,
      shown: { begin: show(true), end: show(false), endTurn() {}, send() {}, notify() {} },
      clock: { settlesWithin: (promise) => this.#settlesWithin(promise) },
      whenReady: (start, signal) => this.setup.whenInEffect(() => this.#starts(start), signal),
      stopGoalAndSubagents: () => [],
      showUnreportedItems: async () => [],
    });
    const parts = {
      thread,
      work: this.work,
      commands: { areRunning: () => false },
      subagents: { areWorking: () => false, unload: async () => false },
      reload: (load) => thread.reload(load.additionalDirectories),
      store: async (wanted) => this.#store(wanted),
      onChange() {},
      notify: ({ title, description }) => {
        // The user is told that directories which had to wait for the turn's end were refused by Codex.
        if (title.includes("kept its earlier setup") && description === "Refused") this.mayLackDirectories = true;
        if (title.includes("may still have more rights")) this.#isToldOfExcess = true;
      },
    };
    this.setup = new Setup(parts, { settings: thread.intendedSettings, load: { additionalDirectories: [] } });
    this.moves = { ...thread.moves, ...this.#moves };
  }

  #moves = {
    prompt: () => this.#submit({ type: "turn", input: [] }),
    command: () => {
      const id = `prompt ${this.prompts.length}`;
      this.#submit({ type: "command", content: [], run: async () => this.#begins(id) });
    },
    cancel: () => {
      for (const prompt of this.prompts) prompt.isCancelled = true;
      void this.work.stop("cancelled");
    },
    setMode: (pick) => {
      const profile = PROFILES[pick(PROFILES.length)];
      this.#change({ profile }, ({ settings }) =>
        settings.activePermissionProfile.id === profile ? {} : { settings: { permissions: profile } },
      );
    },
    setDirectories: (pick) => {
      const directories = DIRECTORIES[pick(DIRECTORIES.length)];
      this.#change({ directories }, () => ({ load: { additionalDirectories: directories } }));
    },
    toggleDisk: () => {
      this.#isDiskFull = !this.#isDiskFull;
    },
    passDeadline: () => this.#deadlines.shift()?.(),
    handle: () => {
      const event = this.#unhandled.shift();
      if (event) this.work.observe(event);
      return event;
    },
  };

  hold(condition, rule) {
    if (!condition) this.problems.push(rule);
  }

  isAccepted({ settings, directories }) {
    const { profile, directories: allowed } = this.accepted;
    return within(rightsOf(settings, directories), rightsOf(settingsFor(profile), allowed));
  }

  /** Lets everything happen that is on its way, with a disk that has room. */
  async drain() {
    this.#isDiskFull = false;
    const ended = () => this.prompts.filter(({ endings }) => endings > 0).length;
    for (let quiet = 0; quiet < 2; ) {
      const before = ended();
      // Each gets its turn, or a retry could keep the event that ends it from ever arriving.
      const hasMoved = DUE.filter((name) => this.moves[name](() => 0)).length > 0;
      await settle();
      quiet = hasMoved || ended() > before ? 0 : quiet + 1;
    }
  }

  #submit(task) {
    const prompt = Object.assign(new Prompt(`prompt ${this.prompts.length}`, task), { endings: 0 });
    prompt.end = () => prompt.endings++;
    this.prompts.push(prompt);
    this.work.submit(prompt);
  }

  #begins(messageId) {
    const prompt = this.prompts.find((candidate) => candidate.messageId === messageId);
    this.hold(!prompt.isCancelled, "nothing accepted before a cancel starts after it");
    this.hold(prompt.endings === 0, "a prompt that has ended does not start");
  }

  #starts(start) {
    this.hold(this.isAccepted(this.thread.codex), "a turn starts within the accepted rights");
    return start();
  }

  #change(asked, step) {
    let before;
    const noteAndStep = (wanted) => {
      before = wanted;
      this.#isToldOfExcess = false;
      return step(wanted);
    };
    this.setup.change(noteAndStep).then(
      () => {
        this.accepted = { ...this.accepted, ...asked };
        const { turn } = this.thread.codex;
        const hasOurPrompt = turn && turn.waiting.length + turn.prompts.length > 0;
        const holds = !hasOurPrompt || this.isAccepted(turn) || this.#isToldOfExcess;
        this.hold(holds, "once a change is answered, no prompt has more rights, or the user has been told");
      },
      () => this.hold(!before || isDeepStrictEqual(this.setup.wanted, before), "an error changes nothing"),
    );
  }

  #store({ settings, load }) {
    const record = { profile: settings.activePermissionProfile.id, directories: load.additionalDirectories };
    if (isDeepStrictEqual(record, this.stored)) return;
    if (this.#isDiskFull) {
      this.mayLackRecord = true;
      throw DISK_FULL;
    }
    this.stored = record;
  }

  #settlesWithin(promise) {
    const result = deferred();
    this.#deadlines.push(() => result.resolve(false));
    void Promise.allSettled([promise]).then(() => result.resolve(true));
    return result.promise;
  }
}

async function problemsOf(seed) {
  const pick = picker(seed);
  const race = new Race(pick);
  const { codex } = race.thread;
  const made = [];
  for (let step = 0; step < STEPS; step++) {
    const name = MOVES[pick(MOVES.length)];
    // A process ends in a later tick than its last reply is read.
    if (name === "crash") await settle();
    if (race.moves[name](pick) !== false) made.push(name);
    // Sometimes the next thing happens before anything has reacted.
    if (pick(8) > 0) await settle();
  }

  await race.drain();
  const { turn } = codex;
  race.hold(!turn || race.isAccepted(turn), "a running turn ends up within the accepted rights");
  const isCancelled = (id) => race.prompts.find(({ messageId }) => messageId === id).isCancelled;
  race.hold(!turn?.prompts.some(isCancelled), "a cancelled prompt does not run on");
  race.moves.prompt();
  do await race.drain();
  while (race.moves.finishTurn());

  const { profile, directories } = race.accepted;
  race.hold(race.isAccepted(codex), "the rights in effect end within the accepted ones");
  race.hold(codex.settings.activePermissionProfile.id === profile, "the last accepted mode is in effect");
  if (!race.mayLackDirectories) {
    race.hold(isDeepStrictEqual(codex.directories, directories), "the last accepted directories are in effect");
    race.hold(race.mayLackRecord || isDeepStrictEqual(race.stored, race.accepted), "the last accepted setup is stored");
  }
  race.hold(
    race.prompts.every(({ endings }) => endings === 1),
    "every prompt ends exactly once",
  );
  race.hold(!race.work.isBusy, "the session ends up idle");
  return race.problems.length > 0 ? { seed, broken: [...new Set(race.problems)], made: made.join(" ") } : undefined;
}

test("rights and stopping hold, whatever comes first, late or never", async () => {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) expect(await problemsOf(seed)).toBeUndefined();
});
