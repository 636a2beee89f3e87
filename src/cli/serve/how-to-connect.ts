import type { ListenOptions } from "../../acp/listener/listener.js";

const EVERY_ADDRESS = ["0.0.0.0", "[::]"];
/** The characters that HTTP allows in the name of a subprotocol. */
const FITS_SUBPROTOCOL = /^[\w!#$%&'*+.^`|~-]+$/;

/** What to tell the user at the start. A token is shown only if it is new, since they have no other way to learn it. */
export function howToConnect({ host, port, tls, policy }: ListenOptions, tokenFile: string | undefined): string {
  const { path, token, origins } = policy;
  const url = `${tls ? "wss" : "ws"}://${host}:${port}${path}`;
  const lines = [`Serving ACP at ${url}`];
  if (EVERY_ADDRESS.includes(host)) lines.push(`In a client, put this machine's address in place of ${host}.`);
  if (token === undefined) {
    lines.push("There is no token, so any program on this machine can connect, and do all that you can.");
  } else {
    lines.push(
      tokenFile === undefined ? `Token, until this server stops: ${token}` : `Token: the one in ${tokenFile}`,
      FITS_SUBPROTOCOL.test(token)
        ? 'Send it as the header "Authorization: Bearer TOKEN", or as the subprotocol "bearer.TOKEN".'
        : 'Send it as the header "Authorization: Bearer TOKEN". For a browser, use a token of only letters and digits.',
      "Whoever has it can do all that you can on this machine.",
    );
  }
  lines.push(
    origins.length > 0 ? `Web pages are admitted from ${origins.join(", ")}.` : "A web page also needs --allow-origin.",
    "Ctrl-C stops the server. Its sessions go on.",
  );
  return lines.join("\n");
}
