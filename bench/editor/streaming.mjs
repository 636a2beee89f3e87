import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createTestProfile, say } from "codex-bridge/testing";
import { hasNeovim, startNeovim } from "../../test/nvim/neovim.mjs";

const DELTAS = 20_000;
const ROUNDS = 3;
const TARGET_MS = 17;

const SHAPES = {
  "Markdown paragraphs": (index) => (index % 80 === 79 ? "[link](a.txt:1).\n\n" : index % 9 ? "word " : "`code` "),
  "a line each": (index) => `line ${index}\n`,
  "one unbroken line": () => "word ",
  "code blocks": (index) => (index % 40 ? `const value${index} = "text";\n` : `${index ? "```\n\n" : ""}\`\`\`ts\n`),
};

export async function measureStreaming() {
  if (!hasNeovim) return console.log("Streaming is skipped: there is no nvim 0.11 or newer on PATH.");
  const profile = await createTestProfile();
  const nvim = await startNeovim({ env: profile.env, cwd: profile.workspace, columns: 160, rows: 48 });
  const until = async (pattern) => {
    const deadline = Date.now() + 120_000;
    while (!pattern.test(await nvim.screen())) {
      if (Date.now() > deadline) throw new Error(`The pane never showed ${pattern}:\n${await nvim.screen()}`);
      await sleep(200);
    }
  };
  try {
    const rows = {};
    for (const [name, delta] of Object.entries(SHAPES)) {
      const runs = [];
      for (let round = 0; round < ROUNDS; round++) {
        await nvim.type("<Cmd>Codex new<CR>");
        await until(/^(?!.*Worked for).*gpt-5\.5/s);
        profile.model.script(say([...Array.from({ length: DELTAS - 1 }, (_, index) => delta(index)), "END"]));
        await nvim.lua("_G.stop_measuring = dofile(...)", resolve("bench/editor/stalls.lua"));
        await nvim.type("Go<CR>");
        await until(/END.*Worked for/s);
        runs.push(await nvim.lua("return stop_measuring()"));
      }
      const longest = (key) => Math.round(Math.max(...runs.map((run) => run[key])));
      rows[name] = {
        "longest stall ms": longest("stall"),
        "processor ms": longest("processor"),
        met: longest("stall") <= TARGET_MS,
      };
    }
    console.log(`${DELTAS} deltas into the pane, worst of ${ROUNDS}. Target: no stall above ${TARGET_MS} ms.`);
    console.table(rows);
  } finally {
    await nvim.close();
    await profile.close();
  }
}
