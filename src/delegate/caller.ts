import * as z from "zod";
import { locateRepository, type Repository } from "../workspace/repository.js";
import { cwdOf, narrowedTo, type Permissions, REACH, reachOf, SandboxState } from "./sandbox.js";

const Metadata = z.object({
  sessionId: z.string().min(1).optional(),
  threadId: z.string().min(1),
  "x-codex-turn-metadata": z
    .object({ sandbox_mode: z.enum(Object.keys(REACH) as Array<keyof typeof REACH>) })
    .optional(),
  "codex/sandbox-launcher": z.object({ codexExecutable: z.string().min(1) }),
  "codex/sandbox-state": SandboxState,
});

/** Who calls a tool, and what they may do. All of it comes from Codex, and none from the model. */
export interface Caller {
  /** The Codex session, which its subagents share. */
  owner: string;
  threadId: string;
  cwd: string;
  repository: Repository;
  /**
   * After the user changes a running session's permissions, Codex 0.177.3 often goes on sending the earlier ones.
   * The turn's sandbox mode is current, so these are the narrower of the two.
   */
  permissions: Permissions;
  /** The sandbox mode allows more than the permissions that Codex sent. */
  lagsBehindMode: boolean;
}

/** Codex names the session in a model's calls, and only the thread in a hook's. A root thread's id is its session's. */
export async function identifyCaller(metadata: unknown, expected: "model" | "hook"): Promise<Caller> {
  const { data, error } = Metadata.safeParse(metadata ?? {});
  if (error) refuse(error.issues.map(({ path }) => path.join(".")).join(", "));
  const mode = data["x-codex-turn-metadata"]?.sandbox_mode;
  if (expected === "model" && !(data.sessionId && mode)) refuse(mode ? "sessionId" : "x-codex-turn-metadata");
  if (expected === "hook" && data.sessionId) throw new Error("Only Codex's hooks may call this tool.");

  const sent = { codexPath: data["codex/sandbox-launcher"].codexExecutable, state: data["codex/sandbox-state"] };
  const cwd = cwdOf(sent);
  const { threadId, sessionId: owner = threadId } = data;
  const reach = mode ? REACH[mode] : reachOf(sent);
  const permissions = narrowedTo(sent, reach);
  const lagsBehindMode = reachOf(sent) < reach;
  return { owner, threadId, cwd, repository: await locateRepository(cwd), permissions, lagsBehindMode };
}

function refuse(fields: string): never {
  throw new Error(
    `Refused: Codex's call metadata is missing or not understood (${fields}), so the caller's permissions are unknown. ` +
      "Upgrade Codex and codex-bridge.",
  );
}
