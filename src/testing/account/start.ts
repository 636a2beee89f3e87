import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import { get } from "node:https";
import { join } from "node:path";
import { listenOnLoopback } from "../loopback.js";
import type { Script } from "../script.js";
import type { ScriptedAccount } from "./account.js";
import { loopbackCertificate } from "./certificate.js";
import { createBackendServer } from "./server.js";

const LOOPBACK_URL = /^http:\/\/(127\.0\.0\.1|localhost):\d+\//;

interface AccountOptions {
  kind: "chatgpt" | "api-key";
  signedIn: boolean;
  transport: "websocket" | "https";
  codexHome: string;
}

/** An account, with the settings and variables that lead Codex to it. */
export interface StartedAccount {
  account: ScriptedAccount;
  config: Record<string, unknown>;
  env: Record<string, string>;
  close(): Promise<unknown>;
}

export async function startAccount(script: Script, options: AccountOptions): Promise<StartedAccount> {
  const { backend } = script;
  const tls = loopbackCertificate();
  const certificatePath = join(options.codexHome, "scripted-account.pem");
  await writeFile(certificatePath, tls.cert);

  const apiKey = backend.issueApiKey();
  const chatGptSignIn = {
    auth_mode: "chatgpt",
    tokens: { ...backend.issueTokens(), account_id: backend.workspaceId },
    last_refresh: new Date(),
  };
  const signIn = options.kind === "chatgpt" ? chatGptSignIn : { auth_mode: "apikey", OPENAI_API_KEY: apiKey };
  if (options.signedIn) await writeFile(join(options.codexHome, "auth.json"), JSON.stringify(signIn));

  const outsideHosts: string[] = [];
  const server = await listenOnLoopback(createBackendServer(script, tls, options.transport === "websocket"));
  const proxy = await listenOnLoopback(refusingProxy(outsideHosts));
  const origin = `https://${server.host}`;
  const proxyVariables = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].flatMap((name) => [name, name.toLowerCase()]);
  return {
    account: {
      apiKey,
      outsideHosts,
      apply(...changes) {
        for (const change of changes) backend.apply(change);
      },
      async approveSignIn(url) {
        if (new URL(url).origin !== origin) throw new Error(`${url} is not a page of the scripted account.`);
        const [page] = (await once(get(url, { ca: tls.cert }), "response")) as [IncomingMessage];
        // The browser flow goes on at Codex's own listener, whose last redirect may lead to a page of OpenAI's.
        let next = page.resume().headers.location;
        while (next && LOOPBACK_URL.test(next)) {
          next = (await fetch(next, { redirect: "manual" })).headers.get("location") ?? undefined;
        }
      },
    },
    config: {
      chatgpt_base_url: `${origin}/backend-api`,
      openai_base_url: `${origin}/backend-api/codex`,
      cli_auth_credentials_store: "file",
      features: { enable_request_compression: false },
    },
    env: {
      CODEX_CA_CERTIFICATE: certificatePath,
      CODEX_APP_SERVER_LOGIN_ISSUER: origin,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${origin}/oauth/token`,
      CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${origin}/oauth/revoke`,
      ...Object.fromEntries(proxyVariables.map((name) => [name, `http://${proxy.host}`])),
    },
    close: () => Promise.all([server.close(), proxy.close()]),
  };
}

function refusingProxy(hosts: string[]) {
  return createServer(({ headers }, response) => {
    hosts.push(headers.host ?? "");
    response.writeHead(403).end();
  }).on("connect", ({ url }, socket) => {
    hosts.push(url ?? "");
    socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
}
