import type { Socket } from "node:net";

/** A real client is among these for a few milliseconds. */
export const MAX_UNADMITTED_SOCKETS = 256;
const HANDSHAKE_TIMEOUT_MS = 10_000;

/** The sockets that have connected and not been admitted. Anybody can open one, so they are few and short-lived. */
export class Handshakes {
  /** Oldest first. Under TLS the admitted socket wraps the connected one, so they are matched by their addresses. */
  readonly #waiting = new Map<string, { socket: Socket; timer: NodeJS.Timeout }>();

  constructor(private readonly timeoutMs = HANDSHAKE_TIMEOUT_MS) {}

  begin(socket: Socket): void {
    const key = addressesOf(socket);
    this.#drop(key);
    // Turning away the newest would let idle sockets lock the user out.
    const [oldest] = this.#waiting.keys();
    if (oldest !== undefined && this.#waiting.size >= MAX_UNADMITTED_SOCKETS) this.#drop(oldest);
    this.#waiting.set(key, { socket, timer: setTimeout(() => this.#drop(key), this.timeoutMs) });
    socket.once("close", () => {
      if (this.#waiting.get(key)?.socket === socket) this.#forget(key);
    });
  }

  admit(socket: Socket): void {
    this.#forget(addressesOf(socket));
  }

  dropAll(): void {
    for (const key of this.#waiting.keys()) this.#drop(key);
  }

  #drop(key: string): void {
    this.#waiting.get(key)?.socket.destroy();
    this.#forget(key);
  }

  #forget(key: string): void {
    clearTimeout(this.#waiting.get(key)?.timer);
    this.#waiting.delete(key);
  }
}

function addressesOf({ remoteAddress, remotePort, localAddress }: Socket): string {
  return `${remoteAddress} ${remotePort} ${localAddress}`;
}
