// Compiled against the emitted declarations by scripts/check-docs.mjs. It is never run.
import { connect, defineTool, type Protocol, type Result, type TurnResult } from "codex-bridge";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };

await using codex = await connect();
typeOf(await codex.request("thread/loaded/list", {})).is<Protocol.ThreadLoadedListResponse>(true);
typeOf(await codex.request("configRequirements/read")).is<Result<"configRequirements/read">>(true);
// @ts-expect-error There is no such method.
await codex.request("thread/rollback", {});
// @ts-expect-error The thread id is missing.
await codex.request("thread/read", {});
// @ts-expect-error The params are missing.
await codex.request("thread/read");
// @ts-expect-error The method is experimental.
await codex.request("collaborationMode/list", {});
await (await connect({ experimental: true })).request("collaborationMode/list", {});

for await (const model of codex.list("model/list")) typeOf(model).is<Protocol.Model>(true);
// @ts-expect-error The thread id is missing.
codex.list("thread/turns/list");
// @ts-expect-error The result is not paged.
codex.list("account/read", {});

const double = defineTool({
  name: "double",
  description: "",
  schema: z.object({ n: z.number().default(1) }),
  handler: (input) => typeOf(input).is<{ n: number }>(true),
});
await using thread = await codex.startThread({
  tools: [double],
  handlers: {
    "item/fileChange/requestApproval": async (params) => {
      typeOf(params).is<Protocol.FileChangeRequestApprovalParams>(true);
      return { decision: "accept" };
    },
    "mcpServer/elicitation/request": () => ({ action: "decline" }),
    // @ts-expect-error That is no decision.
    "item/commandExecution/requestApproval": () => ({ decision: "yes" }),
  },
});

await thread.review({ type: "commit", sha: "abc123" });
typeOf(await thread.run("Go")).is<TurnResult>(true);
typeOf((await thread.run("Go", { schema: z.object({ ok: z.boolean() }) })).output).is<{ ok: boolean }>(true);
typeOf((await thread.run("Go", { schema: { type: "object" } })).output).is<unknown>(true);
typeOf((await thread.run<{ ok: true }>("Go", { schema: { type: "object" } })).output).is<{ ok: true }>(true);

for await (const event of thread.stream([{ type: "text", text: "Go" }] as const)) {
  if (event.method === "item/agentMessage/delta") typeOf(event.params.delta).is<string>(true);
  if (event.method === "thread/tokenUsage/updated") typeOf(event.params.tokenUsage.total.totalTokens).is<number>(true);
  if (event.method === "sdk/sessionBackfilled") typeOf(event.params.turns).is<Protocol.Turn[]>(true);
  // @ts-expect-error Only some events have a delta.
  event.params.delta;
}

// @ts-expect-error This is internal.
codex.restart;
