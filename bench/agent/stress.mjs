import { figure, table } from "./report.mjs";
import { runners } from "./runners.mjs";
import { burst, faults, storedHistory } from "./workloads.mjs";

const OURS = ["ours v1", "ours v2"];
const all = runners();

export async function scalingTable(profile) {
  const row = async (label, small, large, timeKey, memoryKey) => {
    const pairs = [];
    for (const name of ["floor", ...OURS])
      pairs.push([await small(all[name], profile), await large(all[name], profile)]);
    const [floor, ...ours] = pairs.map(([one, ten]) => `${(ten[timeKey] / one[timeKey]).toFixed(1)}×`);
    const peaks = pairs.slice(1).map((pair) => `${pair.map((size) => size[memoryKey].toFixed(0)).join(" → ")} MB`);
    return [label, floor, ours.join(" / "), peaks.join(" / ")];
  };
  const history = async (answersPerTurn) => (await storedHistory(all.floor, profile, answersPerTurn)).warm;
  return table(
    ["Work", "Time, floor", "Time, ours", "Our peak memory, from the small job to the large"],
    [
      await row("200,000 deltas", burst(20_000), burst(200_000), "burstTime", "burstMemory"),
      await row("Replay of 4,000 items", await history(1), await history(19), "replay", "replayMemory"),
    ],
  );
}

export async function faultTable(profile) {
  const figures = [];
  for (const name of OURS) figures.push(await faults(all[name], profile));
  const rows = [
    ["endlessLine", "200 MB without a newline, then 20 MB of nesting", "Memory growth", "MB", 150],
    ["stalledReader", "The client stops reading for 5 s during 100,000 deltas", "Memory growth", "MB", 40],
    ["manySessions", "300 sessions opened and closed, after the first hundred", "Memory growth", "MB", 10],
    ["frozenCancel", "Cancel while Codex is frozen", "Time to end", "ms", 5000],
  ].map(([key, label, measure, unit, target]) => {
    const values = figures.map((each) => (each[key] < target ? figure(each[key]) : `**${figure(each[key])}**`));
    return [label, measure, `${values.join(" / ")} ${unit}`, `< ${figure(target)} ${unit}`];
  });
  return table(["Fault", "Measure", "Ours", "Target"], rows);
}
