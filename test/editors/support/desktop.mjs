import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { until } from "./until.mjs";

/** Text is enlarged before it is read, by each of these in turn, so that no misreading is final. */
const ZOOMS = [2, 1.6, 2.4];
/** Scattered text, on backgrounds of several light shades. */
const TESSERACT = "tesseract - - --psm 11 --dpi 192 -c thresholding_method=2 -c tessedit_do_invert=0 tsv";
/** A spinner changes fewer pixels than this. */
const STILL_PIXELS = 600;
const STILL_MS = 1_000;

/** A virtual X display with a window manager, a keyboard, a mouse, and a way to read the text on it. */
export async function startDesktop({ width, height, env: baseEnv }) {
  // With Composite, a Vulkan window stays black. Without a socket file, the display is private to this network namespace.
  const flags = ["-nolisten", "tcp", "-nolisten", "unix", "-noreset", "-extension", "Composite"];
  const server = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", `${width}x${height}x24`, ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const DISPLAY = `:${Number(await firstOutput(server))}`;
  // The picture tools' threads spin while they wait, which starves the editor.
  const env = { ...baseEnv, DISPLAY, WAYLAND_DISPLAY: undefined, OMP_THREAD_LIMIT: "1", MAGICK_THREAD_LIMIT: "1" };
  const rules = join(import.meta.dirname, "openbox.xml");
  const manager = spawn("openbox", ["--config-file", rules, "--startup", "echo ready"], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  await firstOutput(manager);

  const run = async (command, ...args) => (await promisify(execFile)(command, args.map(String), { env })).stdout;
  const crop = (area) => (area ? ["-crop", `${area.width}x${area.height}+${area.x}+${area.y}`, "+repage"] : []);
  return {
    env,
    xdotool: (...args) => run("xdotool", ...args),
    /** Waits until the picture has stopped changing, since painting in software lags by seconds. */
    async settle() {
      const options = { env, encoding: "buffer", maxBuffer: width * height };
      let earlier;
      const isStill = async () => {
        const { stdout } = await promisify(execFile)(
          "import",
          "-silent -window root -depth 8 gray:-".split(" "),
          options,
        );
        const changed = earlier?.reduce((count, shade, index) => count + (shade === stdout[index] ? 0 : 1), 0);
        earlier = stdout;
        return changed < STILL_PIXELS;
      };
      await until(isStill, () => "the screen to stop changing", STILL_MS);
    },
    async screenshot(path, area) {
      mkdirSync(dirname(path), { recursive: true });
      await run("import", "-silent", "-window", "root", ...crop(area), "-strip", path);
    },
    /** The lines of text in an area, each a list of `{ text, x, y }` with the middle of a word. */
    async read(area, attempt = 0) {
      const zoom = ZOOMS[attempt % ZOOMS.length];
      const enlarge = `-colorspace Gray -resize ${zoom * 100}% -depth 8`;
      const picture = `import -silent -window root ${crop(area).join(" ")} ${enlarge} pgm:-`;
      const table = await run("sh", "-c", `${picture} | ${TESSERACT}`);
      return linesOf(table, area, zoom);
    },
    async close() {
      for (const child of [manager, server]) await stop(child);
    },
  };
}

export async function stop(child) {
  if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, "exit");
}

function firstOutput(child) {
  return new Promise((resolve, reject) => {
    child.stdout.once("data", resolve);
    child.once("error", reject).once("exit", (code) => reject(new Error(`${child.spawnfile} exited with ${code}.`)));
  });
}

function linesOf(table, area, zoom) {
  const lines = new Map();
  for (const row of table.split("\n").slice(1)) {
    const [, , block, paragraph, line, , left, top, width, height, , text] = row.split("\t");
    if (!text?.trim()) continue;
    const middle = (start, size) => Math.round((Number(start) + size / 2) / zoom);
    const word = { text, x: area.x + middle(left, width), y: area.y + middle(top, height) };
    const key = [block, paragraph, line].join();
    lines.set(key, [...(lines.get(key) ?? []), word]);
  }
  return [...lines.values()];
}
