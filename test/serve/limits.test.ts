import { once } from "node:events";
import { connect } from "node:net";
import { say } from "codex-bridge/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { Handshakes, MAX_UNADMITTED_SOCKETS } from "../../src/acp/listener/handshakes.js";
import { sharedCodex } from "../shared/harness.js";
import { dial, exchange, INITIALIZE, startServer } from "./harness.js";

const shared = sharedCodex();

test("takes each message as one frame, binary or on several lines, and drops a client whose frame is too long", async () => {
  const server = await startServer(shared, ["--max-frame-bytes", "1000"]);
  const [socket, other] = [await server.socket(), await server.socket()];
  expect(await exchange(socket, "{")).toMatchObject({ error: { code: -32700 } });
  const longest = `${JSON.stringify(INITIALIZE, null, 2)}\r\n`.padStart(1000);
  expect(await exchange(socket, Buffer.from(longest))).toHaveProperty("result");
  // acp-ui sends this to keep its socket open.
  socket.send('{"jsonrpc":"2.0","method":"$/ping"}');
  expect(await exchange(socket, '{"jsonrpc":"2.0","id":2,"method":"session/list","params":{}}')).toMatchObject({
    id: 2,
    result: { sessions: expect.any(Array) },
  });

  socket.send(` ${longest}`);
  expect((await once(socket, "close"))[0]).toBe(1009);
  await server.logs("longer than --max-frame-bytes");
  expect(await exchange(other)).toHaveProperty("result");
});

test("refuses a client past --max-connections, until another has left", async () => {
  const server = await startServer(shared, ["--max-connections", "2"], { before: ["--log-level", "info"] });
  const [first] = [await server.socket(), await server.socket()];
  const next = () => dial(server.url, { headers: server.headers });
  expect(await next()).toMatchObject({ status: 503, reason: expect.stringContaining("--max-connections") });
  first.terminate();
  await server.logs("has left");
  expect((await next()).status).toBe(101);
});

test("makes room for a client among sockets that never send a handshake, and keeps those that it has admitted", async () => {
  const server = await startServer(shared);
  const admitted = await server.socket();
  const silent = [];
  onTestFinished(() => {
    for (const socket of silent) socket.destroy();
  });
  while (silent.length < MAX_UNADMITTED_SOCKETS) {
    silent.push(connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => {}));
    await once(silent.at(-1), "connect");
  }
  expect(await exchange(await server.socket())).toHaveProperty("result");
  expect(await exchange(admitted)).toHaveProperty("result");
});

test("drops a socket without a handshake when it is the oldest of too many, or after 10 s", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const handshakes = new Handshakes();
  const dropped = [];
  const socketFrom = (remotePort) => ({ remotePort, once() {}, destroy: () => dropped.push(remotePort) });
  for (let port = 0; port <= MAX_UNADMITTED_SOCKETS; port++) handshakes.begin(socketFrom(port));
  handshakes.admit(socketFrom(7));
  vi.advanceTimersByTime(9_999);
  expect(dropped).toEqual([0]);
  vi.advanceTimersByTime(1);
  expect([dropped.length, dropped.includes(7)]).toEqual([MAX_UNADMITTED_SOCKETS, false]);
});

test("drops a client that answers no ping", async () => {
  const server = await startServer(shared, ["--client-timeout-seconds", "0.1"]);
  const socket = await server.socket({ autoPong: false });
  await once(socket, "close");
  await server.logs("it did not answer a ping");
});

test("drops a client that does not read its backlog", async () => {
  const server = await startServer(shared, ["--client-timeout-seconds", "2"]);
  const socket = await server.socket();
  await exchange(socket);
  socket.pause();
  // Each reply quotes its request's id. The requests also show that the client is alive.
  const request = JSON.stringify({ jsonrpc: "2.0", id: "x".repeat(1024 * 1024), method: "_unknown" });
  for (let count = 0; count < 32; count++) socket.send(request);
  const alive = setInterval(() => socket.pong(), 50);
  onTestFinished(() => clearInterval(alive));
  await server.logs("it read too slowly");
});

test("a client that has stopped reading holds up no other, and loses nothing if it goes on in time", async () => {
  const server = await startServer(shared, ["--client-timeout-seconds", "600"]);
  const [reader, stalled] = [await server.agent(2), await server.agent(2)];
  const session = await reader.newSession({ cwd: shared.folder() });
  shared.model.script(say("Ready"));
  await session.prompt("Hello");
  const watched = await stalled.resume(session);
  stalled.child.kill("SIGSTOP");
  onTestFinished(() => stalled.child.kill("SIGCONT"));

  // More than the kernel's buffers and the backlog hold together.
  const pieces = Array.from({ length: 200 }, (_, index) => `${index} é`.padEnd(100_000, "."));
  shared.model.script(say(pieces));
  expect((await session.prompt("Write a lot")).stopReason).toBe("end_turn");
  expect(session.view.answer.endsWith(pieces.join(""))).toBe(true);
  stalled.child.kill("SIGCONT");
  await watched.until((view) => view.state.stopReason === "end_turn");
  expect(watched.view.answer === pieces.join("")).toBe(true);
});
