import { median } from "./workloads.mjs";

/** Each figure, with the runner that its target is a ratio of. */
export const TARGETS = [
  ["firstToken", "Spawn to first token", "ms", "official", 0.7],
  ["idleMemory", "Idle memory, adapter alone", "MB", "official", 0.85],
  ["warmTurn", "Warm turn", "ms", "floor", 1.1],
  ["latency", "Delta latency, p50", "ms", "official", 1],
  ["burstTime", "20,000 deltas: time", "ms", "floor", 1.2],
  ["burstCpu", "20,000 deltas: adapter's CPU", "ms", "official", 0.4],
  ["burstMemory", "20,000 deltas: adapter's peak memory", "MB", "official", 0.6],
  ["replay", "Replay of 200 turns", "ms", "floor", 1.5],
  ["parallel", "32 sessions streaming", "ms", "floor", 1.2],
];

export const figure = (value, unit) => `${value.toFixed(Math.abs(value) < 10 ? 2 : 0)} ${unit}`;
const measured = (rounds) => TARGETS.filter(([key]) => key in rounds[0].floor);
const ratioOf = (rounds, key, runner, base) => median(rounds.map((round) => round[runner][key] / round[base][key]));

export function table(header, rows) {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** `rounds` holds, for each round, the figures by runner. */
export function comparison(rounds, version) {
  const names = { floor: "floor", official: `official v${version}`, ours: `ours v${version}` };
  const rows = measured(rounds).map(([key, label, unit, base, target]) => {
    const typical = (name) => figure(median(rounds.map((round) => round[name][key])), unit);
    const ratio = ratioOf(rounds, key, names.ours, names[base]);
    const floor = /adapter/.test(label) ? "" : typical("floor");
    return [
      label,
      floor,
      typical(names.official),
      typical(names.ours),
      `${ratio.toFixed(2)}× ${base}`,
      `≤ ${target}${ratio <= target ? "" : " (missed)"}`,
    ];
  });
  return table([`ACP v${version}`, "Floor", "Official", "Ours", "Ours, as a ratio", "Target"], rows);
}

/** Our cost as a share of the official adapter's, for both versions. */
export function chart(rounds) {
  const [left, scale, rowHeight] = [270, 380, 40];
  const height = 50 + measured(rounds).length * rowHeight;
  const colours = { 1: "#0969da", 2: "#1a7f37" };
  const bars = measured(rounds).flatMap(([key, label], row) => {
    const y = 40 + row * rowHeight;
    const pair = [1, 2].map((version) => {
      const ratio = ratioOf(rounds, key, `ours v${version}`, `official v${version}`);
      const [top, width] = [y + (version - 1) * 15, Math.round(ratio * scale)];
      const bar = `<rect x="${left}" y="${top}" width="${width}" height="13" fill="${colours[version]}"/>`;
      return `${bar}<text x="${left + width + 6}" y="${top + 11}" font-size="11">${ratio.toFixed(2)} (v${version})</text>`;
    });
    return [`<text x="${left - 10}" y="${y + 19}" text-anchor="end">${label}</text>`, ...pair];
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="${height}" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>The cost of codex-bridge as a share of the official adapter's. Shorter is better.</title>
<rect width="100%" height="100%" fill="#fff"/>
<line x1="${left + scale}" x2="${left + scale}" y1="30" y2="${height - 10}" stroke="#d0d7de"/>
<text x="${left + scale}" y="22" text-anchor="middle">Official adapter = 1</text>
${bars.join("\n")}
</svg>
`;
}
