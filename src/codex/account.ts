import { isDisconnection } from "../rpc/errors.js";
import type { Codex } from "./client.js";
import { refusalOf } from "./errors.js";
import type { Account } from "./generated/protocol.js";
import type { Method } from "./protocol.js";

/** Codex itself waits 15 s for OpenAI's servers. */
const BACKEND_WAIT_MS = 1_500;

export type SignInState =
  | { state: "signedIn"; account: Account }
  /** `reason` says why a stored sign-in no longer counts. */
  | { state: "signedOut"; reason?: string }
  /** The default model provider has credentials of its own, or needs none. */
  | { state: "notRequired" }
  /** OpenAI's servers do not answer. History can be read meanwhile, so this must stop nothing. */
  | { state: "unknown" };

const checksUnderWay = new WeakMap<object, Promise<SignInState>>();
/** The connections whose latest check has failed, or is overdue. */
const unconfirmed = new WeakSet<object>();

/** Whether Codex is signed in. With ChatGPT that takes a call to OpenAI, which is not waited for long. */
export function checkSignIn(codex: Codex<Method>): Promise<SignInState> {
  // Codex answers these one at a time, and a sign-in would have to wait behind them all.
  const underWay = checksUnderWay.get(codex);
  if (underWay) return underWay;
  const note = (signIn: SignInState) => {
    if (signIn.state === "unknown") unconfirmed.add(codex);
    else unconfirmed.delete(codex);
    return signIn;
  };
  const read = readAccount(codex)
    .then(note)
    .finally(() => checksUnderWay.delete(codex));
  const check = unlessOverdue(codex, read).then((state) => state ?? note({ state: "unknown" }));
  checksUnderWay.set(codex, check);
  return check;
}

/** Whether an outage of the account check still lasts. Without a known one, this asks nothing. */
export async function isAccountCheckDown(codex: Codex<Method>): Promise<boolean> {
  return unconfirmed.has(codex) && (await checkSignIn(codex)).state === "unknown";
}

/** The result of a request that needs OpenAI's servers, or nothing if those are slow. */
export function unlessOverdue<Result>(codex: Codex<Method>, pending: Promise<Result>): Promise<Result | undefined> {
  const wait = async () => {
    // The time counts from an answer to something else, so that a busy machine is not taken for an outage.
    await codex.request("thread/loaded/list", { limit: 1 });
    return (await codex.clock.settlesWithin(pending, BACKEND_WAIT_MS)) ? pending : undefined;
  };
  return Promise.race([pending, wait()]);
}

export function describeSignedOut({ reason }: { reason?: string }): string {
  return `Codex is not signed in${reason ? `: ${reason}` : ""}.`;
}

async function readAccount(codex: Codex<Method>): Promise<SignInState> {
  try {
    const { account, requiresOpenaiAuth } = await codex.request("account/read", {});
    if (account) return { state: "signedIn", account };
    return { state: requiresOpenaiAuth ? "signedOut" : "notRequired" };
  } catch (error) {
    if (isDisconnection(error)) throw error;
    const refusal = refusalOf(error);
    if (refusal === "signInExpired") return { state: "signedOut", reason: "the sign-in has expired" };
    if (refusal === "leftWorkspace") return { state: "signedOut", reason: "you are no longer in the workspace" };
    return { state: "unknown" };
  }
}
