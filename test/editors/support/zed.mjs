import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { startDesktop, stop } from "./desktop.mjs";
import { createProject } from "./project.mjs";
import { until } from "./until.mjs";

/** The folder into which conda-forge's `zed` is installed. */
const PREFIX = process.env.ZED_PREFIX ?? resolve(import.meta.dirname, "../../../.cache/zed");
const PROGRAM = join(PREFIX, "lib/zed/zed-editor");
const VULKAN_DRIVERS = "/usr/share/vulkan/icd.d";
/** Zed's default. */
const PANEL_WIDTH = 640;
const MAX_LAUNCHES = 3;
/** About five seconds. */
const LOOKS_PER_KEY = 100;

const SETTINGS = {
  session: { trust_all_worktrees: true },
  theme: "One Light",
  title_bar: { show_onboarding_banner: false, show_sign_in: false },
  enable_language_server: false,
  cursor_blink: false,
  edit_predictions: { provider: "none" },
  auto_update: false,
  auto_install_extensions: { html: false },
  telemetry: { diagnostics: false, metrics: false },
};

/** The actions that `zed.act` can run. Each is bound to a key. */
const ACTIONS = {
  newThread: ["agent::NewExternalAgentThread", { agent: { custom: { name: "codex-bridge" } } }],
  allow: "agent::AllowOnce",
  reject: "agent::RejectOnce",
  history: "agent::OpenHistory",
  follow: "agent::Follow",
  toggleFocus: "agent::ToggleFocus",
  toggleFiles: "workspace::ToggleLeftDock",
  // Unlike Return, this is not taken by an open menu of completions.
  submit: "agent::Chat",
};
const keyOf = (action) => ["ctrl", "shift", `F${Object.keys(ACTIONS).indexOf(action) + 1}`];

/**
 * Opens the real Zed on a new project, with a thread ready for its first prompt. It takes the options of
 * `createProject`, and also `open` (a file to show), `settings` (Zed's), `entry` (merged into the agent's entry in
 * them), `width` and `height`.
 */
export async function openZed({ open, settings, entry, width = 1280, height = 920, ...options } = {}) {
  if (!existsSync(PROGRAM)) throw new Error(`No Zed in ${PREFIX}. Run .ci/tools/zed.sh, or set ZED_PREFIX.`);
  const project = await createProject("zed", options);
  configure(project, settings, entry);
  const desktop = await startDesktop({ width, height, env: project.env });
  const zed = new Zed(project, desktop, { x: width - PANEL_WIDTH, y: 0, width: PANEL_WIDTH, height });
  try {
    await zed.start(open);
    await zed.newThread();
  } catch (error) {
    await zed.close();
    throw error;
  }
  return zed;
}

function configure({ env, snippet }, settings, entry) {
  const folder = join(env.HOME, ".config/zed");
  const printed = JSON.parse(snippet);
  Object.assign(printed.agent_servers["codex-bridge"], entry);
  const bindings = Object.entries(ACTIONS).map(([name, action]) => [keyOf(name).join("-").toLowerCase(), action]);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "settings.json"), JSON.stringify({ ...SETTINGS, ...printed, ...settings }));
  writeFileSync(join(folder, "keymap.json"), JSON.stringify([{ bindings: Object.fromEntries(bindings) }]));
}

/** Also has the fields of its project, such as `model`, `frames`, `cwd` and `read`. */
class Zed {
  #desktop;
  #process;

  constructor(project, desktop, panel) {
    Object.assign(this, project);
    this.#desktop = desktop;
    /** The area of the agent's panel. */
    this.panel = panel;
    /** The area beside it. */
    this.editor = { ...panel, x: 0, width: panel.x };
  }

  /** On the software GPU, a window now and then stays black. No agent has started by then, so Zed is launched again. */
  async start(file) {
    for (let launch = 1; ; launch++) {
      try {
        return await this.#launch(file);
      } catch (error) {
        if (launch === MAX_LAUNCHES) throw error;
        console.warn(`Launching Zed again. ${error.message}`);
        await this.quit();
      }
    }
  }

  async #launch(file) {
    // With its earlier state, Zed would open a thread of its own accord, at a moment of its own.
    rmSync(join(this.env.HOME, ".local/share/zed/db"), { recursive: true, force: true, maxRetries: 5 });
    const runtime = join(this.profile.root, "runtime");
    mkdirSync(runtime, { recursive: true, mode: 0o700 });
    const software = readdirSync(VULKAN_DRIVERS).find((name) => name.startsWith("lvp_icd"));
    const env = {
      ...this.#desktop.env,
      XDG_RUNTIME_DIR: runtime,
      XKB_CONFIG_ROOT: "/usr/share/X11/xkb",
      VK_ICD_FILENAMES: join(VULKAN_DRIVERS, software),
      LP_NUM_THREADS: "1",
      ZED_ALLOW_EMULATED_GPU: "1",
      ZED_ALLOW_ROOT: "true",
    };
    this.#process = spawn(PROGRAM, [this.cwd, ...(file ? [join(this.cwd, file)] : [])], { env, stdio: "ignore" });
    const title = () => this.#desktop.xdotool("getactivewindow", "getwindowname").catch(() => "");
    await until(
      async () => (await title()).includes(file?.split("/").at(-1) ?? "shop"),
      () => "Zed's window",
      250,
    );
    // The pointer's movement gives the window a reason to paint.
    let attempts = 0;
    const isPainted = async () => {
      await this.#desktop.xdotool("mousemove", this.panel.x - (attempts % 2), 4);
      return locate("shop", await this.#desktop.read({ x: 0, y: 0, width: 300, height: 34 }, attempts++));
    };
    await until(isPainted, () => this.#describe(`the first paint (exit code ${this.#process.exitCode})`), 300);
    // The agent's panel is added some time after the window, and until then its keys do nothing.
    const showsPanel = async () => {
      if (/History|Agent|Thread|codex/i.test(await this.text({ ...this.panel, y: 34, height: 34 }))) return true;
      await this.act("history");
      await this.#desktop.settle();
    };
    await until(showsPanel, () => this.#describe("the agent's panel"));
  }

  /** Also waits for its agents, which hold their sessions until they have exited. */
  async quit() {
    if (this.#process) await stop(this.#process);
    const agents = new Set(this.frames.all().map(({ pid }) => pid));
    await until(
      () => ![...agents].some((pid) => existsSync(`/proc/${pid}/cwd`)),
      () => "the agents to exit with Zed",
    );
  }

  /** Resolves with the response to `session/new`, once the thread takes keys. */
  async newThread() {
    const earlier = this.frames.of("session/new").length;
    await this.act("newThread");
    const request = await until(
      () => this.frames.of("session/new")[earlier],
      () => this.#describe("a new thread"),
    );
    const response = await this.frames.responseTo(request);
    if (response.result) await this.see("to include context");
    return response;
  }

  /** Restarts Zed, and opens a thread from its history. Resolves with the response to `session/load`. */
  async reopen(title) {
    await this.quit();
    await this.start();
    await this.newThread();
    // A new thread lists the recent ones. Only then has Zed a history to open.
    await this.see(title);
    await this.act("history");
    // Until this is painted, the title is still seen in that other list, where a click would now miss it.
    await this.see("History");
    await this.click(title);
    return this.frames.responseTo(await this.frames.next("session/load"));
  }

  /** Types a prompt and sends it. `ended()` waits for its response. */
  async send(text) {
    await this.type(text);
    return this.submit();
  }

  /**
   * Zed queues a prompt that comes before it has taken in the last response, and may leave it there. The same key then
   * sends it, and does nothing once it has gone.
   */
  async submit() {
    const earlier = this.frames.of("session/prompt").length;
    let tries = 0;
    const sent = async () => {
      const request = this.frames.of("session/prompt")[earlier];
      if (!request && tries++ % LOOKS_PER_KEY === 0) await this.act("submit");
      return request;
    };
    const request = await until(sent, () => this.#describe("the prompt to be sent"));
    return { request, ended: () => this.frames.responseTo(request) };
  }

  /** Sends a prompt, and resolves with its response. */
  async prompt(text) {
    return (await this.send(text)).ended();
  }

  /** Waits for the next permission request, and clicks the button whose label has this text. */
  async answer(label) {
    const request = await this.frames.next("session/request_permission");
    await this.click(label);
    return (await this.frames.responseTo(request)).result.outcome;
  }

  /** Clicks Stop, at the end of the pickers' row. It is there only if they fit the panel. */
  stop() {
    return this.click({ x: this.panel.x + PANEL_WIDTH - 19, y: this.panel.height - 50 });
  }

  type(text) {
    return this.#desktop.xdotool("type", "--delay", "0", "--", text);
  }

  /** Keys by their X names, such as `Escape` or `ctrl+s`. */
  press(...keys) {
    return this.#desktop.xdotool("key", ...keys);
  }

  act(action) {
    return this.press(keyOf(action).join("+"));
  }

  /** Leaves Zed with its own keys, which it shows beside its buttons. `act` does nothing afterwards. */
  restoreKeys() {
    writeFileSync(join(this.env.HOME, ".config/zed/keymap.json"), "[]");
  }

  /** Clicks the last place where the text shows, or a point. */
  async click(target, area) {
    const { x, y } = typeof target === "string" ? await this.#settled(target, area) : target;
    await this.#desktop.xdotool("mousemove", x, y, "click", 1);
  }

  /** The text on the screen, as character recognition reads it. */
  async text(area = this.panel) {
    return (await this.#desktop.read(area)).map((words) => words.map(({ text }) => text).join(" ")).join("\n");
  }

  /** Waits until one line shows the text, and gives its last place. Only letters and digits are compared. */
  see(text, area = this.panel) {
    let attempts = 0;
    return until(
      async () => locate(text, await this.#desktop.read(area, attempts++)),
      () => this.#describe(`"${text}"`, area),
      300,
    );
  }

  async screenshot(path, area) {
    await this.#desktop.settle();
    await this.#desktop.screenshot(path, area);
  }

  async close() {
    await this.quit();
    await this.#desktop.close();
    await this.profile.close();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  async #describe(awaited, area = this.panel) {
    const path = resolve("build/editors/failure.png");
    await this.#desktop.screenshot(path);
    return `${awaited} in Zed. See ${path}, which reads:\n${await this.text(area)}`;
  }

  /** Painting lags, so a button may still be moving when it is first seen. */
  async #settled(text, area) {
    await this.see(text, area);
    await this.#desktop.settle();
    return this.see(text, area);
  }
}

/** Recognition confuses these letters and digits, and loses punctuation and spaces. */
function simplified(text) {
  return text
    .toLowerCase()
    .replace(/[i1]/g, "l")
    .replace(/0/g, "o")
    .replace(/[^a-z\d]/g, "");
}

function locate(text, lines) {
  const wanted = simplified(text);
  const places = lines.flatMap((words) => {
    const from = (index) =>
      simplified(
        words
          .slice(index)
          .map((word) => word.text)
          .join(""),
      );
    return words.findLast((_, index) => from(index).includes(wanted)) ?? [];
  });
  return places.sort((one, other) => one.y - other.y).at(-1);
}
