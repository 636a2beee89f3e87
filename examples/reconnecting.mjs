// Finishes a turn however often the connection drops. Start Codex with:
//   codex app-server --listen ws://127.0.0.1:4500
// Usage: node examples/reconnecting.mjs ws://127.0.0.1:4500
import { connect } from "codex-bridge";

const codex = await connect({ url: process.argv[2], recover: { backfillTurns: 5, maxAttempts: 20 } });
const turns = new Map();

codex.on(({ method, params }) => {
  if (method === "sdk/connectionLost") console.log(params.message);
  if (method === "sdk/sessionRecovered") console.log(`Threads resumed: ${params.threadsResumed.length}`);
  // Backfill is history, and may overlap with what was seen live, so both are kept by turn id.
  if (method === "sdk/sessionBackfilled") for (const turn of params.turns) turns.set(turn.id, turn);
  if (method === "turn/completed" || method === "sdk/turnSettled") turns.set(params.turn.id, params.turn);
});

try {
  const thread = await codex.startThread({ cwd: process.cwd() });
  console.log((await thread.run("Explain this repository at length.")).text);
  console.log(`Turns known: ${turns.size}`);
} finally {
  await codex.close();
}
