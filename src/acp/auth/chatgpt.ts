import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors.js";
import { abortable, deferred } from "../../base/waiting.js";
import type { LoginAccountResponse } from "../../codex/generated/protocol.js";
import type { CodexClient } from "../../session/codex-client.js";
import { requestCancelled, signInNeeded } from "../../session/errors.js";
import type { Client, IncomingRequest } from "../client.js";

type Login = Extract<LoginAccountResponse, { loginId: string }>;

/** Signs in with ChatGPT, in the browser or with a device code, and resolves once Codex has the account. */
export async function signInWithChatGpt(
  codex: CodexClient,
  client: Client,
  type: Login["type"],
  incoming: IncomingRequest,
  seconds: number,
): Promise<void> {
  const ended = new AbortController();
  const results = codex.events({ signal: ended.signal });
  const refused = deferred<never>();
  const timer = setTimeout(() => refused.reject(new Error(`it was not finished within ${seconds} s`)), seconds * 1000);
  let login: Login | undefined;
  const completion = async () => {
    for await (const { method, params } of results) {
      if (method === "sdk/connectionLost") throw new Error(params.message);
      if (method !== "account/login/completed" || params.loginId !== login?.loginId) continue;
      if (params.success) return;
      throw new Error(params.error ?? "Codex gave no reason");
    }
    throw new Error("Codex has closed");
  };
  try {
    login = (await codex.request("account/login/start", { type })) as Login;
    const elicitationId = randomUUID();
    const shown =
      login.type === "chatgpt"
        ? openBrowser(login.authUrl)
        : showCode(client, login, elicitationId, incoming.requestId, ended.signal);
    shown.catch(refused.reject);
    await abortable(Promise.race([completion(), refused.promise]), incoming.signal);
    if (login.type !== "chatgpt") client.notify("elicitation/complete", { elicitationId });
  } catch (error) {
    if (login) await codex.request("account/login/cancel", { loginId: login.loginId }).catch(() => {});
    throw incoming.signal.aborted
      ? requestCancelled("Signing in was cancelled.")
      : signInNeeded(`Signing in failed: ${messageOf(error)}.`);
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}

async function showCode(
  client: Client,
  { verificationUrl: url, userCode }: Extract<Login, { userCode: string }>,
  elicitationId: string,
  requestId: unknown,
  signal: AbortSignal,
): Promise<void> {
  const request = {
    mode: "url",
    requestId,
    elicitationId,
    url,
    message: `Sign in to ChatGPT, and enter the code ${userCode}`,
  };
  const answer = (await client.request("elicitation/create", request, signal)) as { action?: string } | null;
  if (answer?.action !== "accept") throw new Error("the link was not opened");
}

function openBrowser(url: string): Promise<void> {
  // By name alone, Windows would look in the current folder first.
  const rundll = `${process.env.SystemRoot ?? "C:\\Windows"}\\System32\\rundll32.exe`;
  const openers: Record<string, string[]> = { darwin: ["open"], win32: [rundll, "url.dll,FileProtocolHandler"] };
  const [command = "xdg-open", ...args] = process.env.BROWSER
    ? [process.env.BROWSER]
    : (openers[process.platform] ?? []);
  return new Promise((resolve, reject) => {
    const fail = () =>
      reject(new Error(`${command} could not open a browser. Use a device code, or run \`codex-bridge login\``));
    spawn(command, [...args, url], { stdio: "ignore", detached: true })
      .on("error", fail)
      .on("exit", (code) => (code === 0 ? resolve() : fail()))
      .unref();
  });
}
