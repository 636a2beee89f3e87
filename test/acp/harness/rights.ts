import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { run, say } from "codex-bridge/testing";
import { expect } from "vitest";
import { startAgent, WRITABLE } from "./index.js";

export const capabilities = { _meta: { codex: { version: 1 } } };
export const FULL_ACCESS = { sandbox_mode: "danger-full-access" };
export const READ_ONLY = { sandbox_mode: "read-only" };
export const writable = (details) => ({ ...WRITABLE, sandbox_workspace_write: details });
export const WITH_NETWORK = writable({ network_access: true });
export const withThread = (thread) => ({ _meta: { codex: { thread } } });

export function setPolicy(session, sandboxPolicy) {
  const params = { threadId: session.id, sandboxPolicy };
  return session.request("_codex/request", { version: 1, method: "thread/settings/update", params });
}

/** What a command can really do: reach the test's model server, and write in each of the folders. */
export async function rightsOf(session) {
  const { model, root } = session.agent.profile;
  const folders = { workspace: session.cwd, tmp: "/tmp", own: join(root, "own"), added: join(root, "added") };
  const writes = Object.entries(folders).map(
    ([name, path]) => `f=$(mktemp -p '${path}' 2>/dev/null) && rm "$f" && echo may:${name}`,
  );
  const connects = `(exec 3<>/dev/tcp/127.0.0.1/${new URL(model.url).port}) 2>/dev/null && echo may:network`;
  model.script(run([...writes, connects, "true"].join("; ")), say("Tried"));
  expect((await session.prompt("Try")).stopReason).toBe("end_turn");
  const output = model.requests.at(-1).toolOutputs.at(-1);
  return [...output.matchAll(/may:(\w+)/g)].map(([, right]) => right).join(" ");
}

export async function startWithFolders(version, config) {
  const started = await startAgent(version, { config, capabilities });
  const [own, added] = ["own", "added"].map((name) => join(started.profile.root, name));
  for (const folder of [own, added]) mkdirSync(folder);
  return { ...started, own, added };
}
