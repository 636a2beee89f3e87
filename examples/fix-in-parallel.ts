// A CI bot: fixes each file in a thread of its own, all at once. Usage: npx tsx examples/fix-in-parallel.ts FILE...
import { allow, connect } from "codex-bridge";
import { z } from "zod";

const Verdict = z.discriminatedUnion("outcome", [
  z.object({ outcome: z.literal("fixed"), summary: z.string() }),
  z.object({ outcome: z.literal("skipped"), reason: z.string() }),
]);

await using codex = await connect();

async function fix(file: string): Promise<number> {
  // In a read-only thread every edit needs approval, so each thread can edit only its own file.
  const handlers = allow({ paths: [file] });
  await using thread = await codex.startThread({ sandbox: "read-only", approvalPolicy: "on-request", handlers });
  try {
    const signal = AbortSignal.timeout(10 * 60_000);
    const { output } = await thread.run(`Fix the lint errors in ${file}`, { schema: Verdict, signal });
    console.error(`${file}: ${output.outcome === "fixed" ? output.summary : `skipped: ${output.reason}`}`);
  } catch (error) {
    console.error(`${file}: ${error}`);
    process.exitCode = 1;
  }
  // A turn that failed or ran out of time has still made edits, and cost tokens.
  for (const { patch } of thread.latestTurn?.partial.patches ?? []) process.stdout.write(patch);
  return thread.usage?.totalTokens ?? 0;
}

const tokens = await Promise.all(process.argv.slice(2).map(fix));
console.error(`${tokens.reduce((sum, count) => sum + count, 0)} tokens`);
