// Streams answers to a browser as server-sent events. Usage: node examples/streaming-to-sse.mjs [PORT]
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "codex-bridge";

const PAGE = `<!doctype html><meta charset="utf-8"><title>Ask Codex</title>
<form><input name="prompt" aria-label="Prompt" size="60" required> <button>Ask</button></form>
<pre style="white-space: pre-wrap"></pre>
<script>
  const [form, answer] = document.querySelectorAll("form, pre");
  let source;
  form.onsubmit = (submit) => {
    submit.preventDefault();
    source?.close();
    answer.textContent = "";
    source = new EventSource("ask?" + new URLSearchParams(new FormData(form)));
    source.onmessage = ({ data }) => answer.append(JSON.parse(data));
    // Left open, the browser would reconnect and so ask again.
    source.onerror = () => source.close();
  };
</script>`;

// Any web page can reach a local port, so the address holds a secret.
const base = `/${randomUUID()}/`;
const codex = await connect();

const server = createServer((request, response) => {
  const [path, query] = (request.url ?? "").split("?");
  if (path === base) response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
  else if (path === `${base}ask`) void answer(new URLSearchParams(query).get("prompt") ?? "", response);
  else response.writeHead(404).end();
});

/** @type {(prompt: string, response: import("node:http").ServerResponse) => Promise<void>} */
async function answer(prompt, response) {
  // Closing the tab stops the turn.
  const left = new AbortController();
  const { signal } = left;
  response.writeHead(200, { "content-type": "text/event-stream" }).on("close", () => left.abort());
  let thread;
  try {
    thread = await codex.startThread({ cwd: process.cwd(), ephemeral: true, signal });
    for await (const { method, params } of thread.stream(prompt, { signal })) {
      if (method !== "item/agentMessage/delta") continue;
      if (!response.write(`data: ${JSON.stringify(params.delta)}\n\n`)) await once(response, "drain", { signal });
    }
  } catch (error) {
    // The turn failed, or this reader fell too far behind.
    response.write(`data: ${JSON.stringify(`\n${error}`)}\n\n`);
  }
  response.end();
  await thread?.close().catch(console.error);
}

await once(server.listen(Number(process.argv[2] ?? 0), "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
console.log(`http://127.0.0.1:${port}${base}`);

await once(process, "SIGINT");
server.close().closeAllConnections();
await codex.close();
