// Gives the model a function to call. Usage: node examples/tools.mjs
import { connect, defineTool } from "codex-bridge";
import { z } from "zod";

const orders = new Map([[17, { status: "shipped", carrier: "rail" }]]);

const findOrder = defineTool({
  name: "find_order",
  description: "Looks up an order by its number.",
  schema: z.object({ number: z.number().int() }),
  handler({ number }) {
    if (!orders.has(number)) throw new Error(`There is no order ${number}.`);
    return orders.get(number);
  },
});

const codex = await connect();
try {
  const thread = await codex.startThread({ cwd: process.cwd(), tools: [findOrder] });
  console.log((await thread.run("Where is order 17?")).text);
} finally {
  await codex.close();
}
