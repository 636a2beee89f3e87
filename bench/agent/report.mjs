import { median } from "./workloads.mjs";

/** Each figure, with the runner that it is given as a ratio of, and its target if it has one. */
const FIGURES = [
  ["firstToken", "Spawn to first token", "ms", "floor", 1.7],
  ["signedInFirstToken", "Spawn to first token, signed in, in Git", "ms", "floor"],
  ["daemonOpened", "On the daemon: spawn to open session", "ms", "floor"],
  ["daemonFirstToken", "On the daemon: spawn to first token", "ms", "floor"],
  ["idleMemory", "Idle memory, adapter alone", "MB", "official", 0.75],
  ["warmTurn", "Warm turn", "ms", "floor", 1.1],
  ["undoTurn", "Warm turn in a Git repository, undo on", "ms", "floor"],
  ["latency", "Delta latency, p50", "ms", "official", 1],
  ["burstTime", "20,000 deltas: time", "ms", "floor", 1.2],
  ["burstCpu", "20,000 deltas: adapter's CPU", "ms", "official", 0.5],
  ["burstMemory", "20,000 deltas: adapter's peak memory", "MB", "official", 0.55],
  ["replay", "Replay of 200 turns", "ms", "floor", 1.25],
  ["reopened", "Spawn to replay of 200 turns", "ms", "floor"],
  ["parallel", "32 sessions streaming", "ms", "floor", 1.1],
];
const HEADLINE = ["firstToken", "idleMemory", "burstCpu", "burstMemory"];

export const figure = (value) => value.toLocaleString("en-US", { maximumFractionDigits: Math.abs(value) < 10 ? 2 : 0 });
const having = (rounds, key) => rounds.filter((round) => key in round.floor);
const measured = (rounds) => FIGURES.filter(([key]) => having(rounds, key).length > 0);
const typical = (rounds, key, runner) => figure(median(having(rounds, key).map((round) => round[runner][key])));
const ratioOf = (rounds, key, runner, base) =>
  median(having(rounds, key).map((round) => round[runner][key] / round[base][key]));

export function table(header, rows) {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Each of the `rounds` holds, by runner, the figures of one part. */
export function comparison(rounds) {
  const pair = (cell) => [1, 2].map(cell).join(" / ");
  const rows = measured(rounds).map(([key, label, unit, base, target]) => {
    const ratios = pair((version) => {
      const ratio = ratioOf(rounds, key, `ours v${version}`, base === "floor" ? base : `official v${version}`);
      return ratio > target ? `**${ratio.toFixed(2)}**` : ratio.toFixed(2);
    });
    return [
      label,
      /adapter/.test(label) ? "" : `${typical(rounds, key, "floor")} ${unit}`,
      ...["official", "ours"].map(
        (name) => `${pair((version) => typical(rounds, key, `${name} v${version}`))} ${unit}`,
      ),
      `${ratios} of ${base}`,
      target ? `≤ ${target}` : "",
      having(rounds, key).length,
    ];
  });
  return table(["Work", "Floor", "Official", "Ours", "Ratio", "Target", "Rounds"], rows);
}

/** The README's table. */
export function headline(rounds) {
  const rows = FIGURES.filter(([key]) => HEADLINE.includes(key)).map(([key, label, unit]) => [
    label,
    ...["official v1", "ours v1"].map((runner) => `${typical(rounds, key, runner)} ${unit}`),
  ]);
  return table(["[Measured](docs/performance.md) in ACP v1, on the same Codex", "Official", "Ours"], rows);
}

/** Our cost as a share of the official adapter's, for both versions. */
export function chart(rounds) {
  const ratios = measured(rounds).flatMap(([key]) =>
    [1, 2].map((v) => ratioOf(rounds, key, `ours v${v}`, `official v${v}`)),
  );
  const [left, scale, rowHeight] = [290, Math.round(380 / Math.max(1, ...ratios)), 40];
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
