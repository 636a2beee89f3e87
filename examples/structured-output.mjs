// Gets a parsed and validated answer. Usage: node examples/structured-output.mjs
import { connect } from "codex-bridge";
import { z } from "zod";

const Survey = z.object({ languages: z.array(z.string()), hasTests: z.boolean() });

const codex = await connect();
try {
  const thread = await codex.startThread({ cwd: process.cwd() });
  const { output } = await thread.run("Survey this repository.", { schema: Survey });
  console.log(`${output.languages.join(" and ")}, ${output.hasTests ? "with" : "without"} tests`);
} finally {
  await codex.close();
}
