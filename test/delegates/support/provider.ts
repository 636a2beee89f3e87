import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/**
 * A model provider on loopback. Each request of the agent's conversation takes the next step of the script:
 *
 * - `{ say }`, `{ run: command }` and `{ write: path, content }` are the model's reply. `say` may join the other two.
 * - `{ breakOff: text }` starts a reply and never finishes it. With `overloaded`, Anthropic's says why.
 * - `{ status, message }` is an HTTP error. With `repeats`, it answers every later request too.
 * - `after`, on any step, is a promise to wait for first.
 */
export async function startProvider(api) {
  const steps = [];
  const provider = {
    key: `made-up-key-for-${api.name}`,
    /** The conversation's requests, as `{ path, model, userTexts, toolOutputs }`. */
    requests: [],
    script: (...more) => steps.push(...more),
    reset() {
      steps.length = 0;
      provider.requests.length = 0;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };

  async function serve(request, response) {
    const sendJson = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const refuse = (status, message) => sendJson(status, api.error(status, message));
    const { pathname: path } = new URL(request.url, provider.url);
    const body = JSON.parse((await text(request)) || "{}");
    if (request.headers[api.keyHeader] !== provider.key) return refuse(401, "The key is not valid");
    const fixed = api.fixedReply(path, body);
    if (fixed) return sendJson(200, fixed);
    if (!api.takesPrompt(path)) return refuse(404, `There is no ${path}`);

    // A request without tools is the agent's own housekeeping, such as naming the session.
    let step = { say: "A title" };
    if (body.tools?.length) {
      provider.requests.push({ path, ...api.read(path, body) });
      step = (steps[0]?.repeats ? steps[0] : steps.shift()) ?? { status: 400, message: "The script has ended" };
    }
    await step.after;
    if (step.status) return refuse(step.status, step.message);
    const unstreamed = api.unstreamedReply?.(step, body);
    if (unstreamed) return sendJson(200, unstreamed);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(step, body)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  const server = createServer((request, response) =>
    serve(request, response).catch((error) => response.destroy(error)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  provider.url = `http://127.0.0.1:${server.address().port}`;
  return provider;
}
