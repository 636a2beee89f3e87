// A web backend that answers in lines of JSON. Usage: TOKEN=secret npx tsx examples/web-backend.ts [PORT]
// GET / lists threads, POST / starts one, POST /ID goes on with one, and GET /ID gives its history and rejoins its turn.
import { createServer, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { CodexError, connect, type ResumeOptions, RpcError } from "codex-bridge";

const STATUS = { invalidThreadId: 400, unknownThread: 404, threadLocked: 423, threadArchived: 410, other: 500 };
const options: ResumeOptions = { cwd: process.cwd(), sandbox: "read-only" };
const codex = await connect({ recover: true });

async function* answer(request: IncomingMessage): AsyncGenerator<object> {
  const id = request.url?.slice(1);
  const prompt = request.method === "POST" ? await text(request) : undefined;
  if (!id && prompt === undefined) return yield* codex.list("thread/list", { cwd: options.cwd });
  await using thread = await (id ? codex.resumeThread(id, options) : codex.startThread(options));
  const turn = prompt === undefined ? thread.activeTurn : await thread.startTurn(prompt);
  yield { id: thread.id, history: (await thread.history()).filter((stored) => stored.id !== turn?.id) };
  if (!turn) return;
  yield* turn.events();
  yield await turn.result();
}

const server = createServer(async (request, response) => {
  if (!process.env.TOKEN || request.headers.authorization !== `Bearer ${process.env.TOKEN}`) {
    return response.writeHead(401).end();
  }
  try {
    // The loop outlives a page that is closed or reloaded, and so does the turn.
    for await (const line of answer(request)) response.write(`${JSON.stringify(line)}\n`);
  } catch (error) {
    const isBusy = error instanceof CodexError && error.code === "turnActive";
    response.statusCode = isBusy ? 409 : STATUS[error instanceof RpcError ? error.reason : "other"];
    response.write(`${JSON.stringify({ error: String(error) })}\n`);
  }
  return response.end();
});
server.listen(Number(process.argv[2] ?? 3000), "127.0.0.1", () => console.log(JSON.stringify(server.address())));
