import { fileURLToPath } from "node:url";
import {
  createConnection,
  LSPErrorCodes,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver/node";
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { deferred } from "../../base/waiting.js";
import { BRIDGE_VERSION } from "../../codex/version.js";
import type { EditorEngine, EditorOptions } from "../api.js";
import { openEditor } from "../engine.js";
import { FEATURE_KEYS } from "../runtime.js";
import { remoteHost } from "./host.js";
import { METHODS } from "./methods.js";
import { Outbox } from "./outbox.js";

/** The requests are private to the server and the plugin, which ship together. This catches a mixed pair. */
const PROTOCOL = 2;

const settings = z.object({
  protocol: z.literal(PROTOCOL, "The editor's plugin and codex-bridge are of different versions. Update both"),
  stateDirectory: z.string().optional(),
  allowSensitivePaths: z.boolean().optional(),
  autoApply: z.boolean().optional(),
  shell: z.boolean().optional(),
  reviewEdits: z.boolean().optional(),
  saveUnsaved: z.boolean().optional(),
  inlineModel: z.object({ model: z.string(), effort: z.string().optional() }).optional(),
  follow: z.boolean().optional(),
  mcpServers: z.array(z.string()).optional(),
  features: z.array(z.enum(Object.keys(FEATURE_KEYS) as Array<keyof typeof FEATURE_KEYS>)).optional(),
});

/** Serves one workspace on standard input and output, until the editor leaves. */
export function serveLanguageServer(codex: EditorOptions["codex"]): void {
  // Given bare streams, the library would exit the moment that they end, with history still to be written.
  const connection = createConnection(new StreamMessageReader(process.stdin), new StreamMessageWriter(process.stdout));
  const outbox = new Outbox((events) => void connection.sendNotification("codex/events", { events }).catch(() => {}));
  const opening = deferred<EditorEngine>();
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= opening.promise.then((engine) => engine.close()).catch(() => {});
    return closing;
  };

  connection.onInitialize(({ rootUri, initializationOptions }) => {
    const open = async () => {
      const parsed = settings.safeParse(initializationOptions ?? {});
      if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
      if (!rootUri) throw new Error("The editor named no workspace folder.");
      const engine = await openEditor({
        ...parsed.data,
        root: fileURLToPath(rootUri),
        signInAdvice: "Run :Codex login, then try again.",
        host: remoteHost(connection),
        codex,
      });
      engine.on((event) => outbox.add(event));
      return engine;
    };
    // A folder that cannot be a workspace is no error until the user asks for something there.
    opening.resolve(open());
    return {
      capabilities: {},
      serverInfo: { name: "codex-bridge", version: BRIDGE_VERSION },
    };
  });
  for (const [name, run] of Object.entries(METHODS)) {
    connection.onRequest(`codex/${name}`, async (params: unknown) => {
      try {
        return (await run(await opening.promise, params)) ?? null;
      } catch (error) {
        return new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error));
      } finally {
        // The editor then knows of a request's effects by the time that it has the reply.
        outbox.flush();
      }
    });
  }
  connection.onShutdown(close);
  const leave = () => {
    opening.reject(new Error("The editor has closed."));
    // Also rejects the requests that the editor will now never answer.
    connection.dispose();
    void close().then(() => process.exit());
  };
  process.stdin.on("end", leave);
  process.stdout.on("error", leave);
  process.on("SIGTERM", leave).on("SIGHUP", leave);
  connection.listen();
}
