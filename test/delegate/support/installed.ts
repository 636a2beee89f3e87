import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { connect } from "codex-bridge";
import { call, createTestProfile, say } from "codex-bridge/testing";
import { bundledCodexPath } from "../../../src/codex/binary.js";
import { isolate } from "./namespace.js";

export const delegate = (tool, args = {}) => call(tool, args, { namespace: "mcp__delegate" });

/** A profile in a namespace of its own, in which the plugin can be installed and the real Codex started. */
export async function createSite(config = {}, extraEnv = () => ({}), servers = []) {
  const profile = await createTestProfile({ config: { ...config, features: { plugins: true } } });
  const data = join(profile.codexHome, "plugins", "data", "delegate-codex-bridge");
  const namespace = await isolate(profile, join(data, "marketplace"), servers);
  // Nothing of the developer's own, such as an agent's key or a proxy, may reach a delegate.
  const { HOME, CODEX_HOME, PATH } = profile.env;
  const env = { HOME, CODEX_HOME, PATH, ...extraEnv(profile) };
  const started = [];
  const codexPath = join(profile.root, "isolated-codex");
  const words = ["nsenter", ...namespace.enter(profile.root), bundledCodexPath()].map((word) => `'${word}'`);
  writeFileSync(codexPath, `#!/bin/sh\necho $$ > "$0.pid"\nexec ${words.join(" ")} "$@"\n`, { mode: 0o700 });

  return {
    profile,
    data,
    codexPath,
    env,
    /** The command line that runs a program in the namespace. */
    inside: (cwd, ...command) => ["nsenter", ...namespace.enter(cwd), ...command],
    model: profile.model,
    cli: (args, { cwd = profile.root, program = resolve("dist/cli.cjs") } = {}) =>
      new Promise((done) => {
        const command = [...namespace.enter(cwd), process.execPath, program, ...args];
        execFile("nsenter", command, { env }, (error, stdout, stderr) =>
          done({ code: error?.code ?? 0, stdout, stderr }),
        );
      }),
    async startCodex(options = {}) {
      started.push(await connect({ codexPath, args: ["-c", "mcp_optional_startup_grace_ms=0"], env, ...options }));
      return started.at(-1);
    },
    killNewestCodex: () => process.kill(Number(readFileSync(`${codexPath}.pid`, "utf8")), "SIGKILL"),
    /** Has the thread's model take these steps. Any other steps are left for the delegate. */
    scriptHost: (thread, ...steps) => profile.model.scriptFor(({ threadId }) => threadId === thread.id, ...steps),
    /** One turn in which the model calls a tool of the plugin. Returns what the tool said. */
    async use(thread, tool, args, prompt = "Go on") {
      this.scriptHost(thread, delegate(tool, args), say("Reported"));
      const { items } = await thread.run(prompt);
      const { result, error } = items.find(({ type }) => type === "mcpToolCall") ?? {};
      return (
        result?.content[0].text ??
        `The call failed: ${error?.message ?? profile.model.requests.at(-1).toolOutputs.at(-1)}`
      );
    },
    async close() {
      await Promise.all(started.map((codex) => codex.close()));
      namespace.close();
      await profile.close();
    },
  };
}
