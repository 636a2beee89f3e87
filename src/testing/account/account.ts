import type { AccountChange } from "../steps.js";

/** A made-up OpenAI account, on a stand-in for OpenAI's servers that listens on loopback. */
export interface ScriptedAccount {
  /** The one API key that the stand-in accepts. */
  readonly apiKey: string;
  /** The other hosts that Codex tried to reach. Its proxy variables lead here, and each attempt is refused. */
  readonly outsideHosts: string[];
  /** Takes these steps now, rather than at a request to the model. */
  apply(...changes: AccountChange[]): void;
  /** Does as a user who opens a sign-in's link, from the browser or the device flow, and agrees. */
  approveSignIn(url: string): Promise<void>;
}
