import { createHash, timingSafeEqual, type X509Certificate } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";

const BEARER_PROTOCOL = "bearer.";

/** Who may connect. */
export interface Policy {
  path: string;
  /** Without one, a client must come from one of `origins`. */
  token: string | undefined;
  /** As `originOf` gives them. */
  origins: string[];
  /** The names that a client may use for this server, besides localhost, addresses and those in `certificate`. */
  hosts: string[];
  certificate?: X509Certificate;
}

export interface Refusal {
  status: number;
  /** For the client and the log, so it quotes nothing that may hold a token. */
  reason: string;
}

export function refusalOf(
  { url = "", headers }: { url?: string; headers: IncomingHttpHeaders },
  policy: Policy,
): Refusal | undefined {
  const host = hostNameOf(headers.host ?? "");
  if (host === undefined) return { status: 400, reason: "The Host header is missing or malformed." };
  if (!isOwnName(host, policy)) return { status: 403, reason: `The host ${host} is not named by --allow-host.` };

  if (headers.origin !== undefined) {
    const origin = originOf(headers.origin);
    if (origin === undefined) return { status: 403, reason: "The Origin names no site, as with a page from a file." };
    if (!policy.origins.includes(origin)) {
      return { status: 403, reason: `The origin ${origin} is not named by --allow-origin.` };
    }
  } else if (policy.token === undefined) {
    return { status: 403, reason: "Without a token, a client must send an Origin that --allow-origin names." };
  }

  if (policy.token !== undefined && !holdsToken(headers, policy.token)) {
    return { status: 401, reason: "The token is missing or wrong." };
  }
  if (url.split("?")[0] !== policy.path) return { status: 404, reason: `ACP is served at ${policy.path}.` };
  return undefined;
}

/** A browser gives up unless one of its subprotocols is chosen. The token is echoed only if nothing else is offered. */
export function chooseProtocol(offered: Set<string>): string | false {
  const starting = (prefix: string) => [...offered].find((protocol) => protocol.startsWith(prefix));
  return starting("acp") ?? starting(BEARER_PROTOCOL) ?? false;
}

/** The scheme, host and port, as a browser sends them. Apps have schemes of their own, such as tauri://localhost. */
export function originOf(text: string): string | undefined {
  const url = URL.parse(text);
  return url?.host ? `${url.protocol}//${url.host}`.toLowerCase() : undefined;
}

/** The name in HOST or HOST:PORT, in lower case. The port is not compared, since tunnels and proxies change it. */
export function hostNameOf(text: string): string | undefined {
  const url = URL.parse(`http://${text}`);
  return url && url.href === `${url.origin}/` ? url.hostname : undefined;
}

/** A web page can point a name of its own at this machine. It cannot do that with localhost or an address. */
function isOwnName(host: string, { hosts, certificate }: Policy): boolean {
  if (host === "localhost" || isIP(host) || host.startsWith("[")) return true;
  return hosts.includes(host) || certificate?.checkHost(host) !== undefined;
}

/** A browser cannot set headers, so it sends the token as a subprotocol. One guess counts in each place. */
function holdsToken(headers: IncomingHttpHeaders, token: string): boolean {
  const inHeader = /^bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
  const inProtocol = (headers["sec-websocket-protocol"] ?? "")
    .split(",")
    .map((protocol) => protocol.trim())
    .find((protocol) => protocol.startsWith(BEARER_PROTOCOL))
    ?.slice(BEARER_PROTOCOL.length);
  // Digests are of one length, so the time taken tells nothing of the token, not even its length.
  return [inHeader, inProtocol].some((given) => given !== undefined && timingSafeEqual(digest(given), digest(token)));
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
