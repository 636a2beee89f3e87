import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopbackCertificate } from "../../src/testing/account/certificate.js";
import { cli } from "../cli/program.js";
import { sharedCodex } from "../shared/harness.js";
import { dial, exchange, startServer } from "./harness.js";

const shared = sharedCodex();
const TOKEN = "correct-horse-battery";
const SITE = "https://app.example.com";

function fileWith(content) {
  const path = join(shared.folder(), "a file");
  writeFileSync(path, content);
  return path;
}

test("admits only a client with the token, a named origin, its own host name and the path", async () => {
  const flags = ["--allow-origin", " HTTPS://App.Example.com:443/ ", "--allow-host", "Laptop.example:1"];
  const tokenFile = fileWith(`\uFEFF${TOKEN}\r\n`);
  const server = await startServer(shared, ["--token-file", tokenFile, "--log-level", "debug", ...flags]);
  const { url } = server;
  expect(url).toMatch(/^ws:\/\/127\.0\.0\.1:\d+\/acp$/);
  const bearer = (more = {}) => ({ headers: { authorization: `Bearer ${TOKEN}`, ...more } });
  const cases = {
    "a header": [101, url, bearer()],
    "a subprotocol": [101, url, { protocols: [`bearer.${TOKEN}`], origin: SITE }],
    "a query": [101, `${url}?client=1`, bearer()],
    localhost: [101, url, bearer({ host: "localhost:9" })],
    "a named host": [101, url, bearer({ host: "laptop.example" })],
    "no token": [401, url, {}],
    "no token from the named origin": [401, url, { origin: SITE }],
    "half of the token": [401, url, { headers: { authorization: `Bearer ${TOKEN.slice(0, 10)}` } }],
    "more than the token": [401, url, { protocols: [`bearer.${TOKEN}x`] }],
    "the token as a second guess": [401, url, { protocols: ["bearer.guess", `bearer.${TOKEN}`] }],
    "the token in the address": [401, `${url}?token=${TOKEN}`, {}],
    "another site": [403, url, bearer({ origin: `${SITE}.other.example` })],
    "another port of the site": [403, url, bearer({ origin: `${SITE}:8443` })],
    "a page on localhost": [403, url, bearer({ origin: "http://localhost" })],
    "a page from a file": [403, url, bearer({ origin: "null" })],
    "another host": [403, url, bearer({ host: "other.example" })],
    "the token as a host": [403, url, bearer({ host: TOKEN })],
    "a malformed host": [400, url, bearer({ host: "other.example@localhost" })],
    "another path": [404, `${url}/${TOKEN}`, bearer()],
  };
  for (const [name, [status, address, options]] of Object.entries(cases)) {
    expect((await dial(address, options)).status, name).toBe(status);
  }
  expect((await fetch(url.replace("ws", "http"), bearer())).status).toBe(426);

  await server.logs("WebSocket only");
  expect(server.stderr).toContain("The origin http://localhost is not named by --allow-origin.");
  expect(server.stderr.match(/The token is missing or wrong/g)).toHaveLength(1);
  expect(server.stdout + server.stderr).not.toContain(TOKEN);
});

test("makes a token of its own, and answers a browser with the ACP subprotocol and an id", async () => {
  const [server, other] = [await startServer(shared, ["--log-level", "debug"]), await startServer(shared)];
  const browser = () => dial(server.url, { protocols: [`bearer.${server.token}`, "acp.v1"] });
  const [first, second] = [await browser(), await browser()];
  expect(first.socket.protocol).toBe("acp.v1");
  expect(first.headers["acp-connection-id"]).not.toBe(second.headers["acp-connection-id"]);
  expect(await exchange(first.socket)).toMatchObject({ result: { protocolVersion: 1 } });
  expect((await dial(server.url, { headers: other.headers })).status).toBe(401);
  expect(server.stderr).not.toContain(server.token);
});

test("without a token, admits only the named origin", async () => {
  const { url } = await startServer(shared, ["--no-token", "--allow-origin", SITE, "--path", "message"]);
  expect(url).toMatch(/\d\/message$/);
  const statusFrom = async (origin) => (await dial(url, { origin })).status;
  expect(await Promise.all([SITE, "https://other.example", undefined].map(statusFrom))).toEqual([101, 403, 403]);
});

test("serves TLS, under the names in its certificate", async () => {
  const { cert, key } = loopbackCertificate("laptop.example");
  const server = await startServer(shared, ["--tls-cert", fileWith(cert), "--tls-key", fileWith(key)]);
  expect(server.url).toMatch(/^wss:/);
  const as = (host) =>
    dial(server.url, { ca: cert, servername: "laptop.example", headers: { ...server.headers, host } });
  expect(await exchange((await as("laptop.example")).socket)).toHaveProperty("result");
  expect((await as("other.example")).status).toBe(403);
  await expect(dial(server.url.replace("wss", "ws"), { headers: server.headers })).rejects.toThrow();
});

test("refuses to start with flags that are unsafe or cannot work, and says why", async () => {
  const taken = new URL((await startServer(shared)).url).host;
  const [ours, theirs] = [loopbackCertificate(), loopbackCertificate()];
  const cases = [
    [["serve", "--listen", "0.0.0.0:0"], "unencrypted"],
    [["serve", "--listen", "[::]:0", "--no-tls", "--no-token", "--allow-origin", SITE], "only on loopback"],
    [["serve", "--no-token"], "needs --allow-origin"],
    [["serve", "--no-token", "--token-file", "token"], "cannot be used with"],
    [["serve", "--allow-origin", "*"], "must name one site"],
    [["serve", "--allow-host", "https://laptop.example"], "without a scheme"],
    [["serve", "--listen", "localhost:99999"], "must be like 127.0.0.1:8765"],
    [["serve", "--listen", taken], "another program uses that port"],
    [["serve", "--token-file", fileWith("secret")], "at least 16 characters"],
    [["serve", "--tls-cert", fileWith(ours.cert)], "must be given together"],
    [["serve", "--tls-cert", fileWith(ours.cert), "--tls-key", fileWith(theirs.key)], "a certificate and its key"],
    [["--token-file", fileWith(TOKEN), "serve"], "after serve"],
    [["--editor-files", "serve"], "cannot be used for shared sessions"],
    [["serve"], "CODEX_API_KEY cannot be used", { CODEX_API_KEY: "sk-made-up" }],
    [["--connect", `unix://${shared.folder()}/none`, "serve", "--listen", "0"], "Could not connect to Codex"],
  ];
  for (const [args, advice, env] of cases) {
    const outcome = await cli(args, { env: { ...shared.profile.env, ...env }, timeout: 60_000 });
    expect(outcome, args.join(" ")).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(advice) });
  }
});
