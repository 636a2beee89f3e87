import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { call, createTestProfile, patch, run, type Step, say, type TestProfile } from "../../testing/index.js";
import { findExecutable } from "../../workspace/executable.js";
import { git } from "../../workspace/git.js";
import { OwnAgent } from "./own-agent.js";
import { Screen } from "./screen.js";

const FILES = {
  "add.sh": "add() {\n  echo $(($1 - $2))\n}\n",
  "test.sh": `. ./add.sh
if [ "$(add 2 3)" = 5 ]; then echo "ok: 2 + 3 = 5"; else echo "FAIL: 2 + 3 gave $(add 2 3)"; exit 1; fi
`,
};

const checklist = (...statuses: string[]) =>
  call("update_plan", {
    plan: ["Fix add.sh", "Run the test again"].map((step, index) => ({ step, status: statuses[index] })),
  });

const FIX: Step[] = [
  run("sh test.sh"),
  checklist("in_progress", "pending"),
  patch("*** Update File: add.sh\n@@\n-  echo $(($1 - $2))\n+  echo $(($1 + $2))"),
  run("sh test.sh"),
  checklist("completed", "completed"),
  ({ toolOutputs }) =>
    toolOutputs.some((output) => output.includes("ok: 2 + 3"))
      ? say("add subtracted its arguments. It adds them now, and the test passes.".split(/(?<= )/), { intervalMs: 20 })
      : say("The test still fails."),
];

const RECALL: Step = ({ body }) =>
  say(
    JSON.stringify(body.input).includes("Update File: add.sh") ? "I changed - to + in add.sh." : "I have no history.",
  );

/** Shows the agent at work, with the real Codex and a scripted model. Throws if any step does not do as shown. */
export async function demo(agentArgs: string[]): Promise<void> {
  if (process.platform === "win32" && !findExecutable("sh")) {
    throw new Error("The demo needs sh on PATH. Git for Windows has one.");
  }
  const screen = new Screen(process.stdout, process.stdout);
  await using profile = await createTestProfile({ config: { tools: { update_plan: { enabled: true } } } });
  process.once("SIGINT", () => void profile.close().finally(() => process.exit(130)));
  const hasGit = await createRepository(profile);
  screen.line(
    "This is the real Codex in a scratch repository. The model is scripted: no account or network is used.",
    "dim",
  );
  screen.line("Its checklist is turned on, with tools.update_plan.enabled = true in config.toml.\n", "dim");

  const turn = async (prompt: string, steps: Step[], resume?: string) => {
    await using agent = new OwnAgent({
      args: agentArgs,
      env: profile.env,
      show: (update, isOwn) => screen.show(update, isOwn),
      async choose(request) {
        screen.showRequest(request);
        const option = request.options.find(({ optionId }) => optionId === "allow_once");
        screen.line(`  ${option?.name} (the demo answers for you)`, "green");
        return "allow_once";
      },
    });
    const sessionId = await agent.start(profile.workspace, resume).catch(async (error) => {
      throw agent.isClosed ? new Error(await agent.causeOfExit()) : error;
    });
    profile.model.script(...steps);
    const { stopReason, error } = await agent.prompt(prompt);
    if (stopReason !== "end_turn") throw new Error(`The demo's turn failed: ${error?.message ?? stopReason}`);
    return sessionId;
  };

  const sessionId = await turn("The test fails. Please fix it.", FIX);
  screen.line("\nThe agent has exited. A new process resumes the session.\n", "dim");
  await turn("What did you change?", [RECALL], sessionId);
  if (!profile.model.requests.at(-1)?.toolOutputs.some((output) => output.includes("ok: 2 + 3"))) {
    throw new Error("The demo's test did not pass. Run `codex-bridge doctor` to check the sandbox.");
  }
  if (hasGit) {
    screen.line("\nAny turn can be taken back, also after a restart.\n", "dim");
    await turn("/undo", [], sessionId);
    if ((await readFile(join(profile.workspace, "add.sh"), "utf8")) !== FILES["add.sh"]) {
      throw new Error("The demo's undo did not restore add.sh.");
    }
  }
  screen.line('\nTo work with your own Codex account: codex-bridge run "<prompt>"', "dim");
}

/** Returns false without Git. The demo then works in a plain folder, which has no undo. */
async function createRepository({ workspace, env }: TestProfile): Promise<boolean> {
  await Promise.all(Object.entries(FILES).map(([name, text]) => writeFile(join(workspace, name), text)));
  return git(workspace, ["init", "--quiet"], { env }).then(
    () => true,
    () => false,
  );
}
