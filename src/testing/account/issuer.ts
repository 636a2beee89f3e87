import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { Backend } from "../backend.js";
import { sendJson } from "../loopback.js";

const AUTHORIZATION_CODE = "made-up-code";

/** Stands in for auth.openai.com, where the user agrees to whatever page is opened. */
export class Issuer {
  #isDeviceApproved = false;

  constructor(private readonly backend: Backend) {}

  async serve(url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
    switch (url.pathname) {
      case "/oauth/authorize": {
        const callback = new URL(url.searchParams.get("redirect_uri") ?? "");
        callback.searchParams.set("code", AUTHORIZATION_CODE);
        callback.searchParams.set("state", url.searchParams.get("state") ?? "");
        return void response.writeHead(302, { location: callback.href }).end();
      }
      case "/api/accounts/deviceauth/usercode":
        this.#isDeviceApproved = false;
        return sendJson(response, 200, { device_auth_id: "device", user_code: "ABCD-1234", interval: "1" });
      case "/codex/device":
        this.#isDeviceApproved = true;
        return sendJson(response, 200, {});
      case "/api/accounts/deviceauth/token":
        if (!this.#isDeviceApproved) return sendJson(response, 403, {});
        return sendJson(response, 200, {
          authorization_code: AUTHORIZATION_CODE,
          code_challenge: "c",
          code_verifier: "v",
        });
      case "/oauth/token":
        return this.#grant(await text(request), response);
      case "/oauth/revoke":
        return sendJson(response, 200, {});
      default:
        return sendJson(response, 404, {});
    }
  }

  #grant(body: string, response: ServerResponse): void {
    // Codex sends a refresh as JSON, and the other grants as forms.
    const grant = body.startsWith("{") ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    if (grant.code === AUTHORIZATION_CODE || this.backend.accepts(grant.refresh_token)) {
      sendJson(response, 200, this.backend.issueTokens());
    } else {
      sendJson(response, 401, { error: { code: "refresh_token_expired", message: "The refresh token has expired." } });
    }
  }
}
