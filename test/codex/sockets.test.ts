import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { connect as dial } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { inspect, promisify } from "node:util";
import { connect } from "codex-bridge";
import { createTestProfile, say } from "codex-bridge/testing";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { isPrivate } from "../../src/rpc/websocket.js";
import { nextEvent, ownClient, recordEvents } from "./harness.js";
import { cuttingProxy, listeningCodex } from "./remote.js";

const token = "a-long-and-secret-test-token";
let profile, server;
beforeAll(async () => {
  profile = await createTestProfile();
  const file = join(profile.root, "token");
  await writeFile(file, token);
  server = await listeningCodex(profile, undefined, ["--ws-auth", "capability-token", "--ws-token-file", file]);
});
afterAll(async () => {
  await server.close();
  await profile.close();
});

async function runsATurn(options) {
  await using codex = await connect(options);
  await using thread = await codex.startThread({ cwd: profile.workspace });
  profile.model.script(say("Héllo 🌍"));
  expect((await thread.run("Hi")).text).toBe("Héllo 🌍");
}

async function ownProxy() {
  const proxy = await cuttingProxy(server.url);
  onTestFinished(proxy.close);
  return proxy;
}

test("a WebSocket takes a token as a file holds it", () => runsATurn({ url: server.url, token: `\ufeff${token}\r\n` }));

test("a Unix socket's path is taken as it is written", async () => {
  const local = await listeningCodex(profile, `unix://${join(profile.root, "a: é#.sock")}`);
  onTestFinished(local.close);
  await runsATurn({ url: local.url });
});

test("wss:// works through a TLS proxy, but only with a certificate that Node trusts", {
  tags: ["openssl"],
}, async () => {
  const exec = promisify(execFile);
  const [key, cert] = [join(profile.root, "key.pem"), join(profile.root, "cert.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  await exec("openssl", [...request.split(" "), "-keyout", key, "-out", cert]);
  const proxy = createServer({ key: await readFile(key), cert: await readFile(cert) }, (client) => {
    pipeline(client, dial(Number(new URL(server.url).port), "127.0.0.1"), client, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const url = `wss://127.0.0.1:${proxy.address().port}`;
  await expect(connect({ url, token })).rejects.toThrow(/self-signed certificate.*NODE_EXTRA_CA_CERTS/);

  profile.model.script(say("Over TLS"));
  const args = ["examples/approvals-over-websocket.mjs", url, join(profile.root, "token")];
  const { stdout } = await exec(process.execPath, args, { env: { ...profile.env, NODE_EXTRA_CA_CERTS: cert } });
  expect(stdout).toBe("Over TLS\n");
});

test.each([undefined, "wrong-hunter2"])("the token %s is refused, and not repeated", async (wrong) => {
  const error = await connect({ url: `${server.url}/?key=hunter2`, token: wrong }).catch((failure) => failure);
  expect(error).toMatchObject({ code: "connectFailed", message: expect.stringContaining("valid token") });
  expect(inspect(error)).not.toContain("hunter2");
});

test("a token is not sent in the clear beyond loopback, unless that is allowed", async () => {
  // This address does not count as loopback, yet it leads to this test's own server.
  const url = server.url.replace("127.0.0.1", "0.0.0.0");
  await expect(connect({ url, token })).rejects.toThrow(/unencrypted to 0\.0\.0\.0/);
  await runsATurn({ url, token, allowInsecureToken: true });
});

test("only TLS and loopback count as private", () => {
  const safe = ["wss://codex.test", "ws://LOCALHOST:1", "ws://127.1.2.3", "ws://[::1]:1"];
  const unsafe = ["ws://codex.test", "ws://127.0.0.1.codex.test", "ws://localhost.codex.test", "ws://192.0.2.1"];
  expect([...safe, ...unsafe].filter((url) => isPrivate(new URL(url)))).toEqual(safe);
});

test("bad addresses and tokens are refused by name", async () => {
  const address = server.url.slice("ws://".length);
  for (const url of ["", "unix://", address, `http://${address}`, `ws://me:hunter2@${address}`]) {
    await expect(connect({ url })).rejects.toThrow(/^Codex's address must/);
  }
  for (const bad of ["", "two\nlines"]) {
    await expect(connect({ url: server.url, token: bad })).rejects.toThrow(/one line/);
  }
  await expect(connect({ url: `unix://${profile.root}/none` })).rejects.toThrow(/Could not connect.*ENOENT/);
});

test("keep-alive gives up on a silent connection, but not on one that pauseUntil holds back", async () => {
  const paused = await ownClient({ url: server.url, token, keepAliveMs: 1_000 });
  const proxy = await ownProxy();
  const silenced = await ownClient({ url: proxy.url, token, keepAliveMs: 1_000 });
  proxy.losing.toClient = true;
  // This lasts for as long as keep-alive needs to give up on a connection.
  const pause = nextEvent(silenced, "sdk/connectionLost");
  paused.pauseUntil(pause);
  const reply = paused.request("thread/loaded/list", {});
  expect(await Promise.race([reply, pause])).toMatchObject({ message: expect.stringContaining("gone silent") });
  expect(await reply).toHaveProperty("data");
});

test("a new connection is not read either while pauseUntil holds", async () => {
  const proxy = await ownProxy();
  const codex = await ownClient({ url: proxy.url, token, keepAliveMs: 500, recover: true });
  const [answered, release] = [deferred(), deferred()];
  let pieces = 0;
  codex.pauseUntil(release.promise);
  proxy.cut();
  // The first piece is the WebSocket handshake, and the second the answer to initialize.
  proxy.delay = (direction) => direction === "toClient" && ++pieces === 2 && answered.resolve();
  const reconnected = nextEvent(codex, "sdk/reconnectSucceeded");
  await answered.promise;
  const other = ownClient({ url: server.url, token }).then(() => "another client has connected since");
  expect(await Promise.race([reconnected, other])).toBe("another client has connected since");
  release.resolve();
  await reconnected;
});

test("history that is too large for one frame is backfilled in summary", async () => {
  const proxy = await ownProxy();
  const codex = await ownClient({ url: proxy.url, token, maxFrameBytes: 50_000, recover: true });
  const thread = await codex.startThread({ cwd: profile.workspace });
  const remark = say("x".repeat(30_000), { commentary: true });
  profile.model.script(remark, remark, say("Done"));
  await thread.run("Go");
  proxy.cut();
  expect((await nextEvent(codex, "sdk/sessionBackfilled")).turns).toMatchObject([{ itemsView: "summary" }]);
});

test("a frame above the limit ends the connection and says so", async () => {
  const codex = await ownClient({ url: server.url, token, maxFrameBytes: 20_000 });
  const thread = await codex.startThread({ cwd: profile.workspace });
  const tooLong = codex.request("command/exec", { command: ["seq", "10000"] });
  await expect(tooLong).rejects.toMatchObject({ code: "limitExceeded" });
  await thread.close();
});

test("recovery gives up after maxAttempts", async () => {
  const proxy = await ownProxy();
  const codex = await ownClient({ url: proxy.url, token, recover: { maxAttempts: 2 } });
  const failures = recordEvents(codex, "sdk/reconnectFailed");
  proxy.cut({ down: true });
  expect((await codex.events().closed).message).toMatch(/Gave up reconnecting at attempt 2/);
  expect(failures).toHaveLength(2);
  await expect(codex.request("model/list", {})).rejects.toMatchObject({ code: "connectionLost" });
});
