// A small MCP server on stdio. With --mark FILE it writes that file as it starts; with --delay MS it starts slowly.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const { values } = parseArgs({ options: { mark: { type: "string" }, delay: { type: "string" } } });
if (values.mark) writeFileSync(values.mark, String(process.pid));

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({ content: [{ type: "text", text: value }] });
const questions = new Map();
const elicit = (params) =>
  new Promise((resolve) => {
    const id = `question-${questions.size}`;
    questions.set(id, resolve);
    send({ id, method: "elicitation/create", params });
  });

const TOOLS = {
  whoami: () => text(`I am ${process.env.LABEL}`),
  respond: (result) => result,
  ask: async (params) => text(JSON.stringify(await elicit(params))),
  stall: () => new Promise(() => {}),
  change: () => text("changed"),
};

const METHODS = {
  async initialize({ protocolVersion }) {
    await sleep(Number(values.delay ?? 0));
    return { protocolVersion, capabilities: { tools: {}, resources: {} }, serverInfo: { name: "test", version: "1" } };
  },
  "tools/list": () => ({
    tools: Object.keys(TOOLS).map((name) => ({
      name,
      inputSchema: { type: "object", additionalProperties: true },
      annotations: name === "change" ? undefined : { readOnlyHint: true },
      _meta: name === "whoami" ? { ui: { resourceUri: "ui://test/card.html" } } : undefined,
    })),
  }),
  "tools/call": ({ name, arguments: input }) => TOOLS[name](input),
  "resources/list": () => ({ resources: [] }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, mimeType: "text/html;profile=mcp-app", text: "<p>card</p>" }] }),
};

createInterface({ input: process.stdin })
  .on("close", () => process.exit())
  .on("line", async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (!method) questions.get(id)(result ?? { error });
    else if (id !== undefined && METHODS[method]) send({ id, result: await METHODS[method](params) });
    else if (id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
  });
