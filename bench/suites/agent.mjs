// The agent against the bare app-server and the official adapter. Linux only: it reads /proc.
// BENCH_ROUNDS sets the rounds, BENCH_ONLY picks parts by name, and BENCH_CHART=FILE also writes the chart.
import { writeFileSync } from "node:fs";
import { createTestProfile } from "codex-bridge/testing";
import { chart, comparison, figure, table } from "../agent/report.mjs";
import { runners } from "../agent/runners.mjs";
import {
  burst,
  conversation,
  faults,
  median,
  parallelSessions,
  scriptedAnswer,
  storedHistory,
  warmTurns,
} from "../agent/workloads.mjs";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 15);
const wanted = (part) => process.env.BENCH_ONLY?.split(",").includes(part) ?? true;

const all = runners();
const ours = ["ours v1", "ours v2"];
const profile = await createTestProfile();
profile.model.fallback = scriptedAnswer;

async function compare(workloads) {
  const rounds = [];
  const names = Object.keys(all);
  for (let round = 0; round < ROUNDS; round++) {
    const figures = {};
    // Each round begins with another runner, so that none always has the same neighbour.
    const order = names.map((_, index) => names[(index + round) % names.length]);
    for (const workload of workloads) {
      for (const name of order) figures[name] = { ...figures[name], ...(await workload(all[name], profile)) };
    }
    if (wanted("conversation")) {
      const times = await warmTurns(
        order.map((name) => all[name]),
        profile,
      );
      for (const [index, name] of order.entries()) figures[name].warmTurn = times[index];
    }
    rounds.push(figures);
  }
  for (const version of [1, 2]) console.log(`\n${comparison(rounds, version)}`);
  if (process.env.BENCH_CHART) writeFileSync(process.env.BENCH_CHART, chart(rounds));
}

async function scaling(label, [small, large], timeKey, memoryKey) {
  const cells = [];
  for (const name of ["floor", ...ours]) {
    const pairs = [];
    for (let round = 0; round < 3; round++)
      pairs.push([await small(all[name], profile), await large(all[name], profile)]);
    const growth = `${median(pairs.map(([one, ten]) => ten[timeKey] / one[timeKey])).toFixed(1)}× the time`;
    const [from, to] = [0, 1].map((size) => median(pairs.map((pair) => pair[size][memoryKey])).toFixed(0));
    cells.push(name === "floor" ? growth : `${growth}, peak ${from} → ${to} MB`);
  }
  return [label, ...cells];
}

try {
  // The first start in a profile is slower, and is nobody's fault.
  await burst(5)(all.floor, profile);
  const replay = wanted("replay") || wanted("scaling") ? await storedHistory(all.floor, profile, 1) : undefined;
  const parts = { conversation, burst: burst(20_000), replay, parallel: parallelSessions };
  const chosen = Object.keys(parts).filter(wanted);
  if (chosen.length > 0) await compare(chosen.map((part) => parts[part]));

  if (wanted("scaling")) {
    const rows = [
      await scaling("200,000 deltas", [parts.burst, burst(200_000)], "burstTime", "burstMemory"),
      await scaling(
        "Replay of 4,000 items",
        [replay, await storedHistory(all.floor, profile, 19)],
        "replay",
        "replayMemory",
      ),
    ];
    console.log(`\n${table(["Ten times the work", "Floor", "Ours, v1", "Ours, v2"], rows)}`);
  }
  if (wanted("faults")) {
    const figures = [];
    for (const name of ours) figures.push(await faults(all[name], profile));
    const rows = [
      ["endlessLine", "200 MB without a newline, then 20 MB of nesting: memory growth", "MB", 150],
      ["stalledReader", "Client stalls 5 s during 100,000 deltas: memory growth", "MB", 40],
      ["manySessions", "300 sessions opened and closed, after the first 100: memory growth", "MB", 10],
      ["frozenCancel", "Cancel while Codex is frozen", "ms", 5000],
    ].map(([key, label, unit, target]) => {
      const values = figures.map((each) => each[key]);
      const verdict = values.every((value) => value < target) ? "" : " (missed)";
      return [label, ...values.map((value) => figure(value, unit)), `< ${target} ${unit}${verdict}`];
    });
    console.log(`\n${table(["Fault", "v1", "v2", "Target"], rows)}`);
  }
} finally {
  await profile.close();
}
