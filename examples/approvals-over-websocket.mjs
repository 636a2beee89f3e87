// Decides what a Codex on a socket may do. Start it with:
//   codex app-server --listen ws://127.0.0.1:4500 --ws-auth capability-token --ws-token-file "$PWD/token"
// Usage: node examples/approvals-over-websocket.mjs ws://127.0.0.1:4500 token
import { readFile } from "node:fs/promises";
import { connect } from "codex-bridge";

const [url, tokenFile] = process.argv.slice(2);
// The pattern covers the whole command line, so that nothing can be appended to an allowed command.
const ALLOWED = /^\/(usr\/)?bin\/(ba|z)?sh -l?c (pwd|'git status')$/;

const codex = await connect({
  url,
  token: await readFile(tokenFile, "utf8"),
  handlers: {
    "item/commandExecution/requestApproval": ({ command }) => {
      // Declining is no error: the model hears of it, and the turn goes on.
      const decision = ALLOWED.test(command ?? "") ? "accept" : "decline";
      console.log(`${decision}: ${command}`);
      return { decision };
    },
  },
  // File changes have no handler here, so they are refused.
  onEvent: ({ method, params }) => method === "sdk/unhandledServerRequest" && console.log(`refused: ${params.method}`),
});
try {
  const thread = await codex.startThread({ cwd: process.cwd(), approvalPolicy: "untrusted" });
  console.log((await thread.run("Find out where you are, then tidy up.")).text);
} finally {
  await codex.close();
}
