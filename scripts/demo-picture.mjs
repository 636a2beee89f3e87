// Runs the demo on a terminal and draws its output as docs/images/demo.svg. It needs util-linux's `script`.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

const STYLES = {
  1: 'font-weight="bold"',
  2: 'fill="#8b949e"',
  31: 'fill="#ff7b72"',
  32: 'fill="#56d364"',
  33: 'fill="#e3b341"',
  36: 'fill="#79c0ff"',
};
const [MARGIN, LINE_HEIGHT, CHARACTER_WIDTH] = [16, 18, 7.9];

const env = { ...process.env, TERM: "xterm-256color", NO_COLOR: undefined, CI: undefined };
const output = execFileSync("script", ["-qec", "node dist/cli.cjs demo", "/dev/null"], { env, encoding: "utf8" });

const lines = [[{ text: "$ npm start", style: STYLES[1] }], []];
for (const run of `m${output.trimEnd()}`.split("\u001b[")) {
  const [, code, text] = /^(\d*)m(.*)$/s.exec(run);
  for (const [index, part] of text.split("\r\n").entries()) {
    if (index > 0) lines.push([]);
    if (part) lines.at(-1).push({ text: part, style: STYLES[code] ?? "" });
  }
}

const escaped = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
const rows = lines.map((parts, row) => {
  const spans = parts.map(({ text, style }) => `<tspan ${style}>${escaped(text)}</tspan>`).join("");
  return `<text x="${MARGIN}" y="${MARGIN + 13 + row * LINE_HEIGHT}" xml:space="preserve">${spans}</text>`;
});
const columns = Math.max(...lines.map((parts) => parts.map(({ text }) => text).join("").length));
const size = `width="${Math.ceil(columns * CHARACTER_WIDTH) + 2 * MARGIN}" height="${lines.length * LINE_HEIGHT + 2 * MARGIN}"`;
writeFileSync(
  "docs/images/demo.svg",
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="monospace" font-size="13" fill="#e6edf3">
<title>The output of codex-bridge demo</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${rows.join("\n")}
</svg>
`,
);
