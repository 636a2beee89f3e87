// Runs one turn, then streams another. Usage: node examples/basics.mjs
import { connect } from "codex-bridge";

const codex = await connect();
try {
  const thread = await codex.startThread({ cwd: process.cwd() });

  const { text, usage } = await thread.run("Summarise this repository in one sentence.");
  console.log(`${text} (${usage?.totalTokens} tokens)`);

  for await (const event of thread.stream("Which file should I read first?")) {
    if (event.method === "item/agentMessage/delta") process.stdout.write(event.params.delta);
  }
  console.log();
} finally {
  await codex.close();
}
