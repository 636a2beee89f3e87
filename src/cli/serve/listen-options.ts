import { randomBytes, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { hostNameOf, originOf } from "../../acp/listener/admission.js";
import type { ListenOptions } from "../../acp/listener/listener.js";
import { messageOf } from "../../base/errors.js";
import { isPrivate } from "../../rpc/websocket.js";
import { readTokenFile } from "../agent/token-file.js";

const MAX_PORT = 65535;
const NEW_TOKEN_BYTES = 16;
/** Wrong guesses are not slowed down, since that would let anybody lock the user out. */
const MIN_TOKEN_CHARS = 16;

export interface ServeFlags {
  listen: string;
  path: string;
  token: boolean;
  tokenFile?: string;
  allowOrigin?: string[];
  allowHost?: string[];
  tls: boolean;
  tlsCert?: string;
  tlsKey?: string;
  maxConnections: number;
  clientTimeoutSeconds: number;
}

/** What the flags ask for. It refuses any combination that would expose the user's machine by accident. */
export function listenOptions(flags: ServeFlags, maxFrameBytes: number): ListenOptions {
  const { host, port } = parseAddress(flags.listen);
  const origins = (flags.allowOrigin ?? []).map(parseOrigin);
  const hosts = [host, ...(flags.allowHost ?? []).map(parseHostName)];
  const tls = readTls(flags);
  if (!flags.token && !isLoopback(host)) throw new Error(`--no-token works only on loopback, and ${host} is not.`);
  if (!flags.token && origins.length === 0) {
    throw new Error("--no-token needs --allow-origin, to name the one site that may connect.");
  }
  if (!tls && flags.tls && !isLoopback(host)) {
    throw new Error(
      `On ${host}, the token and your sessions would cross the network unencrypted. Give --tls-cert and --tls-key, or --no-tls if the network is itself encrypted, as a VPN is.`,
    );
  }
  const certificate = tls && new X509Certificate(tls.cert);
  return {
    host,
    port,
    tls,
    policy: { path: flags.path, token: tokenOf(flags), origins, hosts, certificate },
    maxConnections: flags.maxConnections,
    maxFrameBytes,
    clientTimeoutMs: flags.clientTimeoutSeconds * 1000,
  };
}

export function isLoopback(host: string): boolean {
  return isPrivate(new URL(`ws://${host}`));
}

function parseAddress(text: string): { host: string; port: number } {
  const [, name, port] = /^(?:(\[.*\]|[^:]*):)?(\d+)$/.exec(text.trim()) ?? [];
  const host = hostNameOf(name || "127.0.0.1");
  if (port && Number(port) <= MAX_PORT && host) return { host, port: Number(port) };
  throw new Error(`--listen ${JSON.stringify(text)} must be like 127.0.0.1:8765, [::1]:8765 or 8765.`);
}

function parseOrigin(text: string): string {
  const origin = originOf(text);
  if (origin && !origin.includes("*")) return origin;
  throw new Error(
    `--allow-origin ${JSON.stringify(text)} must name one site with its scheme, such as http://localhost:2718.`,
  );
}

function parseHostName(text: string): string {
  const name = hostNameOf(text.trim());
  if (name && !name.includes("*")) return name;
  throw new Error(
    `--allow-host ${JSON.stringify(text)} must be one name without a scheme, such as laptop.example.com.`,
  );
}

function tokenOf({ token: needsToken, tokenFile }: ServeFlags): string | undefined {
  if (!needsToken) return undefined;
  if (tokenFile === undefined) return randomBytes(NEW_TOKEN_BYTES).toString("hex");
  const token = readTokenFile(tokenFile);
  if (token.length >= MIN_TOKEN_CHARS) return token;
  throw new Error(
    `The token in ${JSON.stringify(tokenFile)} could be guessed. It needs at least ${MIN_TOKEN_CHARS} characters.`,
  );
}

function readTls({ tlsCert, tlsKey }: ServeFlags): ListenOptions["tls"] {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined || tlsKey === undefined)
    throw new Error("--tls-cert and --tls-key must be given together.");
  const tls = { cert: readPem("--tls-cert", tlsCert), key: readPem("--tls-key", tlsKey) };
  try {
    createSecureContext(tls);
  } catch (error) {
    throw new Error(
      `--tls-cert and --tls-key must be a certificate and its key, in PEM and without a passphrase (${messageOf(error)}).`,
    );
  }
  return tls;
}

function readPem(flag: string, path: string): string {
  let text: string;
  try {
    // This also trims a byte order mark.
    text = readFileSync(path, "utf8").trim();
  } catch (error) {
    throw new Error(`${flag} ${JSON.stringify(path)} cannot be read (${messageOf(error)}).`);
  }
  // Node would take an empty one for none, and fail only when a client connects.
  if (!text) throw new Error(`${flag} ${JSON.stringify(path)} is empty.`);
  return text;
}
