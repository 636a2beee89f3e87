import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import { Peer } from "../../src/rpc/peer.js";
import { streamTransport } from "../../src/rpc/transport.js";

const patient = { timeoutMs: Number.POSITIVE_INFINITY };

/** A peer whose server is played by the test. */
function pair(maxFrameBytes?) {
  const input = new PassThrough({ encoding: "utf8" });
  const sent = [];
  const transport = streamTransport(input, new PassThrough(), maxFrameBytes);
  const listener = { notification: vi.fn(), request: vi.fn(), closed: vi.fn() };
  const peer = new Peer({ ...transport, send: (frame) => sent.push(JSON.parse(frame)) }, listener);
  return { peer, sent, listener, input, reply: (message) => input.write(`${JSON.stringify(message)}\n`) };
}

test("replies find their requests in any order, and a server request's id is not a reply", async () => {
  const { peer, listener, reply } = pair();
  const outcomes = Promise.allSettled([peer.request("a", {}, patient), peer.request("b", {}, patient)]);
  reply({ id: 1, method: "ask", params: {} });
  reply({ id: 2, error: { code: -1, message: "No" } });
  reply({ id: 1, result: "é" });
  expect(await outcomes).toMatchObject([{ value: "é" }, { reason: { code: "requestFailed", rpc: { code: -1 } } }]);
  expect(listener.request).toHaveBeenCalledExactlyOnceWith(1, "ask", {});
});

test("time in which this process did not run counts against no request", async () => {
  const { peer, reply } = pair();
  const answered = peer.request("a", {}, { timeoutMs: 600 });
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);
  setTimeout(reply, 1, { id: 1, result: "In time" });
  expect(await answered).toBe("In time");
});

test("requests beyond 64 queue, an urgent one goes ahead, and one that is aborted in the queue is never sent", async () => {
  const { peer, sent, reply } = pair();
  const controller = new AbortController();
  const first = Array.from({ length: 64 }, () => peer.request("slow", {}, patient));
  const aborted = peer.request("aborted", {}, { ...patient, signal: controller.signal });
  void peer.request("queued", {}, patient);
  void peer.request("urgent", {}, { ...patient, urgent: true });
  controller.abort("Enough");
  await expect(aborted).rejects.toBe("Enough");
  for (const id of [1, 2, 3]) reply({ id, result: null });
  await first[2];
  expect(sent.slice(64).map(({ method }) => method)).toEqual(["urgent", "queued"]);
});

test("a request that gets no reply times out by name, and its late reply is ignored", async () => {
  const { peer, reply } = pair();
  await expect(peer.request("slow", {}, { timeoutMs: 1 })).rejects.toThrow(/did not answer slow/);
  // Beyond 2^31 ms, a bare timer would fire at once.
  const next = peer.request("next", {}, { timeoutMs: 2 ** 40 });
  await expect(peer.request("slow", {}, { timeoutMs: 5 })).rejects.toMatchObject({ code: "timeout" });
  reply({ id: 1, result: "late" });
  reply({ id: 2, result: "in time" });
  expect(await next).toBe("in time");
});

test("params that Codex would drop without a reply are refused", async () => {
  const deep = JSON.parse("[".repeat(200) + "]".repeat(200));
  await expect(pair().peer.request("deep", deep, patient)).rejects.toMatchObject({ code: "limitExceeded" });
});

test.each([
  ["a line that is not JSON", "Welcome\n", "connectionLost"],
  ["a frame above the limit", "x".repeat(101), "limitExceeded"],
  ["the end of the stream", "", "connectionLost"],
])("%s fails what is pending, and closes once", async (_, text, code) => {
  const { peer, listener, input } = pair(100);
  const pending = peer.request("a", {}, patient);
  input.end(text);
  await expect(pending).rejects.toMatchObject({ code });
  await expect(peer.request("b", {}, patient)).rejects.toMatchObject({ code });
  expect(listener.closed).toHaveBeenCalledOnce();
});
