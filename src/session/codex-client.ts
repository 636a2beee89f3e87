import type { Codex } from "../codex/client.js";
import type { Method } from "../codex/protocol.js";

/** Sessions need Codex's experimental methods too. */
export type CodexClient = Codex<Method>;
