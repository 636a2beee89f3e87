import { randomUUID } from "node:crypto";
import type { Action, Limits } from "./steps.js";

export const PLAN = "plus";
const EMAIL = "user@example.com";
const TOKEN_LIFETIME_SECONDS = 10 * 24 * 3600;

export interface Tokens {
  id_token: string;
  access_token: string;
  refresh_token: string;
}

/** What OpenAI's backend knows of the one made-up user. */
export class Backend {
  limits: Limits = {};
  checkFailure: number | "hang" | undefined;
  /** The only workspace that the user belongs to. A new sign-in is to this one. */
  workspaceId: string = randomUUID();
  readonly #firstWorkspaceId = this.workspaceId;
  readonly #issued = new Set<string>();
  #expired = new Set<string>();

  /** Takes what concerns the account, and ignores any other action. */
  apply(action: Action): void {
    if (action.type === "limits") this.limits = action.limits;
    if (action.type === "expireSignIn") this.#expired = new Set(this.#issued);
    if (action.type !== "failAccountCheck") return;
    if (action.failure === "leftWorkspace") this.workspaceId = randomUUID();
    else this.checkFailure = action.failure;
  }

  reset(): void {
    this.limits = {};
    this.checkFailure = undefined;
    this.workspaceId = this.#firstWorkspaceId;
    this.#expired.clear();
  }

  accepts(credential: string | undefined): boolean {
    return credential !== undefined && this.#issued.has(credential) && !this.#expired.has(credential);
  }

  issueApiKey(): string {
    return this.#issue(`sk-made-up-${randomUUID()}`);
  }

  issueTokens(): Tokens {
    const claims = {
      jti: randomUUID(),
      exp: Math.floor(Date.now() / 1000) + TOKEN_LIFETIME_SECONDS,
      email: EMAIL,
      "https://api.openai.com/auth": {
        chatgpt_plan_type: PLAN,
        chatgpt_account_id: this.workspaceId,
        chatgpt_user_id: "user-made-up",
      },
    };
    // Codex reads a token's claims, and leaves its signature to the backend.
    const parts = [JSON.stringify({ alg: "none" }), JSON.stringify(claims), "unsigned"];
    const token = parts.map((part) => Buffer.from(part).toString("base64url")).join(".");
    return { id_token: token, access_token: this.#issue(token), refresh_token: this.#issue(`refresh-${randomUUID()}`) };
  }

  #issue(credential: string): string {
    this.#issued.add(credential);
    return credential;
  }
}
