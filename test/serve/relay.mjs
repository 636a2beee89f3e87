// Passes lines between stdio and a WebSocket, so that the tests' ACP client can use one: relay.mjs URL TOKEN
import { once } from "node:events";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";

const [url, token] = process.argv.slice(2);
const socket = new WebSocket(url, { headers: { authorization: `Bearer ${token}` } });
socket.on("message", (message) => process.stdout.write(`${message}\n`));
socket.on("close", () => process.stdin.destroy());
await once(socket, "open");
for await (const line of createInterface({ input: process.stdin })) socket.send(line);
socket.close();
