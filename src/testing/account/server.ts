import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import { WebSocketServer } from "ws";
import { type Backend, PLAN } from "../backend.js";
import { limitReport } from "../limits.js";
import { GENERATED_IMAGE, sendJson } from "../loopback.js";
import { EXPIRED_TOKEN } from "../response.js";
import type { Script } from "../script.js";
import { Issuer } from "./issuer.js";
import { bearerOf, serveResponses } from "./socket.js";

/** Stands in for ChatGPT's backend and OpenAI's API under `/backend-api`, and for the issuer elsewhere. */
export function createBackendServer(script: Script, tls: { key: string; cert: string }, hasWebSocket: boolean): Server {
  const { backend } = script;
  const issuer = new Issuer(backend);
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const url = new URL(request.url ?? "", "https://127.0.0.1");
    const path = url.pathname;
    if (!path.startsWith("/backend-api/")) return issuer.serve(url, request, response);
    if (!backend.accepts(bearerOf(request.headers))) return sendJson(response, 401, { error: EXPIRED_TOKEN });
    if (path.endsWith("/responses")) return script.answerOverHttp(request, response);
    if (path.endsWith("/images/generations")) return sendJson(response, 200, GENERATED_IMAGE);
    if (path.includes("/accounts/check")) return answerCheck(backend, response);
    if (!path.endsWith("/usage")) return sendJson(response, 404, {});
    sendJson(response, 200, { plan_type: PLAN, rate_limit: limitReport(backend.limits) });
  };

  const server = createServer({ ...tls, noDelay: true }, (request, response) => {
    serve(request, response).catch(({ message }) => sendJson(response, 400, { error: { message } }));
  });
  const sockets = new WebSocketServer({
    noServer: true,
    // A 426 makes Codex use HTTPS.
    verifyClient: ({ req }, decide) =>
      hasWebSocket ? decide(backend.accepts(bearerOf(req.headers)), 401) : decide(false, 426),
  });
  server.on("upgrade", (request, socket, head) =>
    sockets.handleUpgrade(request, socket, head, (upgraded) => serveResponses(upgraded, request.headers, script)),
  );
  return server;
}

function answerCheck({ checkFailure, workspaceId }: Backend, response: ServerResponse): void {
  if (checkFailure === "hang") return;
  const workspace = {
    id: workspaceId,
    name: "Personal",
    structure: "personal",
    workspace_backend_origin: "NO_CONSTRAINT",
    account_routing_override: "NO_CONSTRAINT",
  };
  sendJson(response, checkFailure ?? 200, checkFailure ? {} : { accounts: [workspace] });
}
