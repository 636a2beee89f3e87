// Works through one task in a real Neovim, in tmux at 80×24, and draws four of its screens as docs/images/neovim.svg.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, createTestProfile, run, say, tokens } from "codex-bridge/testing";
import { FIX, SHOP } from "../test/nvim/shop.mjs";

const [COLUMNS, ROWS, CELL_WIDTH, CELL_HEIGHT, MARGIN, CAPTION] = [80, 24, 7.8, 16, 14, 26];
const PLAIN = { foreground: "#e0e2ea", background: "#14161b" };
const ATTRIBUTES = { 1: { bold: true }, 7: { reverse: true } };

const profile = await createTestProfile({ config: { sandbox_mode: "workspace-write" } });
const root = join(profile.workspace, "shop");
const env = { ...profile.env, LANG: "C.UTF-8" };
const tmux = (...args) =>
  execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(profile.root, "tmux"), ...args], { env, encoding: "utf8" });
const screens = [];

async function until(text, caption) {
  for (const deadline = Date.now() + 60_000; !tmux("capture-pane", "-p").includes(text); await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`The screen never showed "${text}":\n${tmux("capture-pane", "-p")}`);
  }
  // Code is coloured a moment after it is drawn.
  await sleep(1000);
  if (caption) screens.push({ caption, text: tmux("capture-pane", "-p", "-e", "-N") });
}

async function startNeovim() {
  const init = `lua vim.o.termguicolors = true vim.opt.runtimepath:append(${JSON.stringify(resolve("editors/nvim"))}) require("codex-bridge").setup({ shell = true })`;
  tmux(
    "new-session",
    "-d",
    "-x",
    `${COLUMNS}`,
    "-y",
    `${ROWS}`,
    "-c",
    root,
    "nvim",
    "--clean",
    "-n",
    "--cmd",
    init,
    "cart.mjs",
  );
  tmux("set", "-g", "status", "off");
  await until("total(items)");
}

function styled(style, codes) {
  const [kind, , ...colour] = codes.split(";");
  const side = { 38: "foreground", 39: "foreground", 48: "background", 49: "background" }[kind];
  if (side) return { ...style, [side]: colour.length === 3 ? `rgb(${colour})` : PLAIN[side] };
  let now = style;
  for (const code of codes.split(";")) now = code === "0" ? PLAIN : { ...now, ...ATTRIBUTES[code] };
  return now;
}

function panel({ caption, text }, index) {
  const escaped = (words) => words.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const shapes = [];
  let style = PLAIN;
  for (const [row, line] of text.split("\n").slice(0, ROWS).entries()) {
    let column = 0;
    for (const [at, piece] of line.split("\u001b[").entries()) {
      const [, codes, words] = at === 0 ? [0, undefined, piece] : /^([\d;:]*)m(.*)$/s.exec(piece);
      if (codes !== undefined) style = styled(style, codes);
      const [ink, paper] = style.reverse ? [style.background, style.foreground] : [style.foreground, style.background];
      const [x, y, width] = [
        (column * CELL_WIDTH).toFixed(1),
        row * CELL_HEIGHT,
        ([...words].length * CELL_WIDTH).toFixed(1),
      ];
      if (words && paper !== "rgb(20,22,27)" && paper !== PLAIN.background)
        shapes.push(`<rect x="${x}" y="${y}" width="${width}" height="${CELL_HEIGHT}" fill="${paper}"/>`);
      if (words.trim())
        shapes.push(
          `<text x="${x}" y="${y + 12}" fill="${ink}"${style.bold ? ' font-weight="bold"' : ""} textLength="${width}">${escaped(words)}</text>`,
        );
      column += [...words].length;
    }
  }
  const left = MARGIN + (index % 2) * (COLUMNS * CELL_WIDTH + MARGIN);
  const top = MARGIN + CAPTION + Math.floor(index / 2) * (ROWS * CELL_HEIGHT + CAPTION + MARGIN);
  return `<g transform="translate(${left} ${top})">
<text y="-9" fill="#e6edf3" font-family="sans-serif" font-size="15">${index + 1}. ${caption}</text>
<rect width="${COLUMNS * CELL_WIDTH}" height="${ROWS * CELL_HEIGHT}" fill="${PLAIN.background}"/>
${shapes.join("\n")}
</g>`;
}

try {
  mkdirSync(root);
  for (const [name, content] of Object.entries(SHOP)) writeFileSync(join(root, name), content);
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  profile.model.script(
    run("node cart.test.mjs"),
    call("read_file", { path: "cart.mjs" }),
    ({ toolOutputs }) =>
      call("apply_edits", { path: "cart.mjs", revision: JSON.parse(toolOutputs.at(-1)).revision, edits: FIX }),
    run("node cart.test.mjs"),
    tokens({ input: 21_000, output: 300 }),
    say("The loop in [cart.mjs:3](cart.mjs:3) began at `1`, so it **skipped the first item**."),
  );
  await startNeovim();
  tmux("send-keys", ":Codex fix the failing test", "Enter");
  await until("Changed 1 file", "Fix a failing test");
  tmux("send-keys", ":Codex review", "Enter");
  await until("hunk 1/2");
  tmux("send-keys", "]c");
  await until("hunk 2/2", "Reject one hunk");
  tmux("send-keys", "gd");
  await until("hunk 1/1");
  tmux("send-keys", "q", ":Codex undo", "Enter");
  await until("Undid 1 file", "Undo the turn");
  profile.model.script(say("It adds up the prices."));
  tmux("send-keys", ":Codex new", "Enter", "What does total do?", "Enter");
  await until("adds up");
  tmux("set", "-s", "exit-empty", "off");
  tmux("kill-session");
  await startNeovim();
  tmux("send-keys", ":Codex conversations", "Enter");
  await until("failing test", "Restart, and pick up an earlier conversation");
  tmux("send-keys", "2", "Enter");
  await until("Undid 1 file");
} finally {
  tmux("kill-server");
  await profile.close();
}

const size = `width="${2 * COLUMNS * CELL_WIDTH + 3 * MARGIN}" height="${2 * (ROWS * CELL_HEIGHT + CAPTION) + 3 * MARGIN}"`;
writeFileSync(
  "docs/images/neovim.svg",
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="monospace" font-size="13" xml:space="preserve">
<title>The Neovim plugin at 80×24</title>
<rect width="100%" height="100%" rx="8" fill="#2b3038"/>
${screens.map(panel).join("\n")}
</svg>
`,
);
