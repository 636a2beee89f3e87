import { setTimeout as sleep } from "node:timers/promises";
import { hang, say } from "codex-bridge/testing";

export const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

const words = (count) => Array.from({ length: count }, (_, index) => `w${index} `);

function* timestamps(count) {
  for (let index = 0; index < count; index++) yield `${performance.now()};`;
}

/** The model does what the prompt names. Any other request, such as one for a title, gets a short answer. */
export function scriptedAnswer({ userTexts }) {
  const [, kind, count] = /^(burst|paced|clock|hang) (\d+)$/.exec(userTexts.at(-1)) ?? [];
  if (kind === "hang") return hang("half");
  if (kind === "clock") return say(timestamps(Number(count)), { intervalMs: 2 });
  return kind ? say(words(Number(count)), { intervalMs: kind === "paced" ? 2 : 0 }) : say('{"title":"Benchmark"}');
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs one turn, and fails unless its whole answer was delivered. */
async function turn(runner, sessionId, kind, count, onText = () => {}) {
  const received = [];
  const time = await timed(() =>
    runner.prompt(sessionId, `${kind} ${count}`, (text) => {
      onText(text);
      received.push(text);
    }),
  );
  if (received.join("") !== words(count).join(""))
    throw new Error(`A turn of ${count} deltas was not delivered whole.`);
  return time;
}

async function started(start, profile, work) {
  const runner = start(profile);
  try {
    await runner.initialize();
    return await work(runner);
  } finally {
    await runner.process.stop();
    profile.model.requests.length = 0;
  }
}

async function warmed(runner) {
  const sessionId = await runner.newSession();
  await turn(runner, sessionId, "burst", 5);
  await sleep(500);
  return sessionId;
}

/** Each workload takes the way to start a runner, and returns its figures. */
export function startUp(start, profile) {
  const spawnedAt = performance.now();
  return started(start, profile, async (runner) => {
    const sessionId = await runner.newSession();
    const opened = performance.now() - spawnedAt;
    let firstToken;
    await turn(runner, sessionId, "burst", 5, () => {
      firstToken ??= performance.now() - spawnedAt;
    });
    return { opened, firstToken };
  });
}

export function conversation(start, profile) {
  return started(start, profile, async (runner) => {
    const sessionId = await runner.newSession();
    await turn(runner, sessionId, "burst", 5);
    await sleep(1000);
    const idleMemory = runner.process.memory();
    for (let index = 0; index < 5; index++) await turn(runner, sessionId, "burst", 5);
    const delays = [];
    await runner.prompt(sessionId, "clock 500", (text) => {
      for (const sent of text.split(";").slice(0, -1)) delays.push(performance.now() - Number(sent));
    });
    if (delays.length !== 500) throw new Error("Paced deltas were lost.");
    return { idleMemory, latency: median(delays) };
  });
}

/**
 * For work in which the machine's drift would swamp the differences: the runners are all up at once, and take turns.
 * `prepare` readies one, and returns the work to time. The workload gives each runner's median.
 */
function takingTurns(count, prepare) {
  return async function workload(starts, profile, ready = []) {
    const [start, ...rest] = starts;
    if (start) {
      return started(start, profile, async (runner) =>
        workload(rest, profile, [...ready, { work: await prepare(runner), times: [] }]),
      );
    }
    for (let index = 0; index < count; index++) for (const { work, times } of ready) times.push(await work());
    return ready.map(({ times }) => median(times));
  };
}

export const warmTurns = takingTurns(15, async (runner) => {
  const sessionId = await warmed(runner);
  return () => turn(runner, sessionId, "burst", 5);
});

export const parallelSessions = takingTurns(3, async (runner) => {
  const sessionIds = [];
  for (let index = 0; index < 32; index++) sessionIds.push(await runner.newSession());
  const together = (kind, count) => Promise.all(sessionIds.map((id) => turn(runner, id, kind, count)));
  await together("burst", 5);
  await sleep(1000);
  return () => timed(() => together("paced", 300));
});

export const burst = (count) => (start, profile) =>
  started(start, profile, async (runner) => {
    const sessionId = await warmed(runner);
    const cpuBefore = runner.process.cpuMs();
    const burstTime = await turn(runner, sessionId, "burst", count);
    return { burstTime, burstCpu: runner.process.cpuMs() - cpuBefore, burstMemory: runner.process.peakMemory() };
  });

/** Stores a thread of 200 turns, each with a prompt and this many answers. Returns the workloads that replay it. */
export function storedHistory(floor, profile, answersPerTurn) {
  return started(floor, profile, async (writer) => {
    const sessionId = await writer.newSession();
    const answer = "A sentence of the answer. ".repeat(8);
    for (let index = 0; index < 200; index++) {
      profile.model.script(...Array(answersPerTurn - 1).fill(say(answer, { commentary: true })), say(answer));
      await writer.prompt(sessionId, `Prompt ${index}`, () => {});
      profile.model.requests.length = 0;
    }
    const replay = async (runner) => {
      let received = 0;
      // In v1, a blank line keeps a turn's answers apart.
      await runner.replay(sessionId, (text) => (received += text.replaceAll("\n", "").length));
      if (received !== 200 * answersPerTurn * answer.length) throw new Error("The history was not delivered whole.");
    };
    return {
      warm: (start) =>
        started(start, profile, async (runner) => {
          await warmed(runner);
          return { replay: await timed(() => replay(runner)), replayMemory: runner.process.peakMemory() };
        }),
      fromSpawn(start) {
        const spawnedAt = performance.now();
        return started(start, profile, async (runner) => {
          await replay(runner);
          return { reopened: performance.now() - spawnedAt };
        });
      },
    };
  });
}

/** What faults cost our agent: memory growth in MB, and time in ms. */
export async function faults(start, profile) {
  const growthDuring = (work) =>
    started(start, profile, async (runner) => {
      const sessionId = await warmed(runner);
      runner.process.resetPeakMemory();
      const before = runner.process.memory();
      await work(runner, sessionId);
      return runner.process.peakMemory() - before;
    });
  const endlessLine = await growthDuring(async (runner, sessionId) => {
    const megabyte = Buffer.alloc(1 << 20, "x");
    for (let index = 0; index < 200; index++)
      await new Promise((resolve) => runner.process.child.stdin.write(megabyte, resolve));
    runner.process.child.stdin.write(`\n${"[".repeat(20 << 20)}\n`);
    await turn(runner, sessionId, "burst", 5);
  });
  const stalledReader = await growthDuring(async (runner, sessionId) => {
    runner.process.child.stdout.pause();
    setTimeout(() => runner.process.child.stdout.resume(), 5000);
    await turn(runner, sessionId, "burst", 100_000);
  });
  return started(start, profile, async (runner) => {
    const cycle = async (count) => {
      for (let index = 0; index < count; index++)
        await runner.process.request("session/close", { sessionId: await runner.newSession() });
      return runner.process.memory();
    };
    const warmedUp = await cycle(100);
    const manySessions = (await cycle(300)) - warmedUp;

    const sessionId = await runner.newSession();
    let cancelledAt;
    await runner.prompt(sessionId, "hang 0", () => {
      process.kill(runner.process.childPid(), "SIGSTOP");
      cancelledAt = performance.now();
      runner.process.send({ method: "session/cancel", params: { sessionId } });
    });
    return { endlessLine, stalledReader, manySessions, frozenCancel: performance.now() - cancelledAt };
  });
}
