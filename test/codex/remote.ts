import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { bundledCodexPath } from "../../src/codex/binary.js";

/** Runs `codex app-server --listen` in the profile, and resolves once it takes connections. */
export async function listeningCodex(profile, address = "ws://127.0.0.1:0", flags = []) {
  const args = ["app-server", "--listen", address, ...flags];
  const child = spawn(bundledCodexPath(), args, { env: profile.env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  let url = address.startsWith("unix:") ? address : undefined;
  createInterface({ input: child.stderr }).on("line", (line) => {
    url ??= /listening on: (ws:\S+)/.exec(stripVTControlCharacters(line))?.[1];
  });
  await vi.waitUntil(() => url && accepts(url), { timeout: 60_000, interval: 25 });
  const close = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  return { url, close };
}

function dial(url) {
  return url.startsWith("unix://") ? connect(url.slice(7)) : connect(Number(new URL(url).port), "127.0.0.1");
}

async function accepts(url) {
  const socket = dial(url);
  const outcome = await Promise.allSettled([once(socket, "connect")]);
  socket.destroy();
  return outcome[0].status === "fulfilled";
}

/** A TCP proxy on loopback that fails as networks do. */
export async function cuttingProxy(target) {
  const sockets = new Set();
  const proxy = {
    url: "",
    /** The server's URL. New connections follow a change. */
    target,
    /** Whether new connections are turned away. */
    down: false,
    /** Which directions lose their bytes on the connections that are open now. */
    losing: { toServer: false, toClient: false },
    /** Gives what each piece waits for. Pieces keep their order. */
    delay: (_direction) => undefined,
    /** A notification, under 126 bytes, that the next connection hears before anything else. */
    firstNews: undefined,
    /** Ends every connection. With `down`, none is possible until `restore`. */
    cut({ down = false } = {}) {
      proxy.down = down;
      for (const socket of sockets) socket.destroy();
    },
    restore() {
      proxy.down = false;
    },
    close() {
      proxy.cut();
      server.close();
    },
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (proxy.down) return void client.destroy();
    const losing = { toServer: false, toClient: false };
    proxy.losing = losing;
    const upstream = dial(proxy.target);
    for (const [from, to, direction] of [
      [client, upstream, "toServer"],
      [upstream, client, "toClient"],
    ]) {
      sockets.add(from);
      let delayed;
      from.on("error", () => {});
      from.on("data", (chunk) => {
        if (losing[direction]) return;
        const delay = proxy.delay(direction);
        if (delay || delayed) delayed = Promise.all([delay, delayed]).then(() => to.write(chunk));
        else to.write(chunk);
      });
      from.on("close", () => {
        sockets.delete(from);
        to.destroy();
      });
    }
    upstream.once("data", () => {
      if (!proxy.firstNews) return;
      // The handshake has just been passed on, so a WebSocket text frame may follow.
      const json = Buffer.from(JSON.stringify(proxy.firstNews));
      client.write(Buffer.concat([Buffer.from([0x81, json.length]), json]));
      proxy.firstNews = undefined;
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `ws://127.0.0.1:${server.address().port}`;
  return proxy;
}

/** A WebSocket relay on loopback. It loses the requests that hold the text `withheld`, so they are never answered. */
export async function withholdingRelay(target) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const relay = { url: `ws://127.0.0.1:${server.address().port}`, withheld: undefined, close: () => server.close() };
  server.on("connection", (client, { headers: { authorization } }) => {
    const upstream = new WebSocket(target, { headers: { authorization } });
    client.pause();
    client.on("message", (data) => (relay.withheld && data.includes(relay.withheld)) || upstream.send(String(data)));
    upstream.on("open", () => client.resume()).on("message", (data) => client.send(String(data)));
    client.on("close", () => upstream.terminate()).on("error", () => {});
    upstream.on("close", () => client.terminate()).on("error", () => {});
  });
  return relay;
}
