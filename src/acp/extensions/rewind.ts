import * as z from "zod";
import type { CodexClient } from "../../session/codex-client.js";
import { invalidRequest } from "../../session/errors.js";
import { checkTurnHasPrompt } from "../../session/open-session.js";
import { parseParams } from "../errors.js";
import type { OpenSessions } from "../open-sessions.js";

const zRewind = z.object({ sessionId: z.string(), cursorId: z.string() });

/** The official adapter's way to drop a prompt and all after it. The client trims its own transcript, and files stay. */
export async function rewind(sessions: OpenSessions, codex: Promise<CodexClient>, request: unknown): Promise<object> {
  const { sessionId, cursorId } = parseParams(zRewind, request, "params");
  const { session } = sessions.require(sessionId);
  if (session.snapshot().isBusy) throw invalidRequest("A session can be rewound only between turns.");
  const rewound = async () => {
    await checkTurnHasPrompt(await codex, sessionId, cursorId);
    await session.rewind(cursorId);
    return { rewound: true };
  };
  return session.holdPromptsUntil(rewound());
}
