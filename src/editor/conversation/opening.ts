import { join } from "node:path";
import { Log } from "../../base/log.js";
import { checkSignIn } from "../../codex/account.js";
import type { Thread as ThreadInfo } from "../../codex/generated/protocol.js";
import { codexHome } from "../../codex/home.js";
import { sandboxChangeTo } from "../../codex/settings.js";
import type { Tool } from "../../codex/thread/tools.js";
import { openSession } from "../../session/open-session.js";
import { SessionRecords } from "../../session/records.js";
import type { Session } from "../../session/session.js";
import { configuredSettings } from "../../session/setup/blank-thread.js";
import { givesSummaries, usesSignIn } from "../../session/setup/provider.js";
import { StoredSessions } from "../../session/stored-sessions.js";
import { skipRefusal } from "../../workspace/refusal.js";
import type { Core } from "../core.js";
import { tagged } from "../inline/prompt.js";
import { NO_ENVIRONMENT } from "../runtime.js";
import { abridge } from "../text/document.js";
import { CONVERSATION_INSTRUCTIONS } from "./tools.js";

/** Codex stores it with the thread, which tells our threads from those that lack the editor's tools. */
const THREAD_SOURCE = "codex-bridge-editor";
/** A question waits in the pane, where it stops nothing but its own turn. */
const QUESTION_TIMEOUT_SECONDS = 24 * 60 * 60;
/** Codex's own default. */
const MAX_PROJECT_GUIDE_BYTES = 32 * 1024;

const CONFINED = { sandbox: "read-only", approvalPolicy: "never" } as const;

export interface Opened {
  session: Session;
  /** It began in the terminal or another editor. Codex cannot add tools to a thread, so it has none of ours. */
  isForeign: boolean;
}

interface Wish {
  /** Without one, a thread is started. */
  threadId: string | undefined;
  /** The thread is known to be ours, whatever Codex says of it. */
  isUnmarked: boolean | undefined;
  shell: boolean;
  tools: Tool[];
}

export function homeOf({ options }: Core): string {
  return codexHome(options.codex?.env);
}

export function recordsOf(core: Core): SessionRecords {
  return new SessionRecords(join(homeOf(core), "codex-bridge"));
}

export async function openConversation(core: Core, { threadId, isUnmarked, shell, tools }: Wish): Promise<Opened> {
  const { runtime, workspace } = core;
  const codex = await runtime.signedIn();
  const records = recordsOf(core);
  const source = threadId === undefined ? undefined : await new StoredSessions(codex, records).read(threadId);
  const isForeign = source !== undefined && !isUnmarked && !hasEditorTools(source.info);
  const { userConfig, config } = await runtime.configFor(shell ? "conversationWithShell" : "conversation");
  const instructions = [
    userConfig.developer_instructions,
    CONVERSATION_INSTRUCTIONS,
    !shell && (await projectGuide(core)),
  ];
  // A thread from elsewhere keeps its sandbox and its instructions, as it may go back there.
  const own = {
    developerInstructions: instructions.filter(Boolean).join("\n\n"),
    ...(!shell && CONFINED),
    ...(!source && { threadSource: THREAD_SOURCE, ...(!shell && NO_ENVIRONMENT) }),
  };
  const session = await openSession(
    source ? { how: "resume", source } : { how: "new" },
    {
      cwd: workspace.root,
      additionalDirectories: source?.record.additionalDirectories,
      thread: { config, ...(!isForeign && own) },
    },
    {
      codex,
      records,
      tools,
      offersPlans: true,
      log: new Log("error"),
      questionTimeoutSeconds: QUESTION_TIMEOUT_SECONDS,
      inEditor: isForeign ? undefined : { hasShell: shell },
      provider: async (configured) => {
        const signIn = usesSignIn(source?.info.modelProvider, configured) ? await checkSignIn(codex) : undefined;
        return { fields: {}, givesSummaries: givesSummaries(signIn) };
      },
      signOut: async () => void (await codex.request("account/logout")),
    },
  );
  try {
    if (!shell && source) await session.configure({ type: "settings", change: NO_ENVIRONMENT });
    if (shell && source && !isForeign) {
      // The thread may have been confined, and Codex would keep that.
      const configured = await configuredSettings(codex, { cwd: workspace.root }, userConfig);
      const { approvalPolicy, approvalsReviewer } = configured;
      await session.configure({
        type: "settings",
        change: { ...sandboxChangeTo(configured), approvalPolicy, approvalsReviewer },
      });
    }
    // Codex applies a patch unasked wherever its sandbox may write, which would get past the review.
    if (shell && core.options.reviewEdits && !isForeign) {
      await session.configure({ type: "settings", change: { permissions: ":read-only", approvalsReviewer: "user" } });
    }
  } catch (error) {
    await session.close().catch(() => {});
    throw error;
  }
  return { session, isForeign };
}

/** The first release marked no thread, but began nearly every prompt with one of its tags. */
function hasEditorTools({ threadSource, preview }: ThreadInfo): boolean {
  return threadSource === THREAD_SOURCE || /^<(editor_context|earlier_conversation)>/.test(preview);
}

/** Codex reads AGENTS.md itself only when it has an environment. */
async function projectGuide({ workspace, buffers }: Core): Promise<string | undefined> {
  for (const name of ["AGENTS.override.md", "AGENTS.md"]) {
    const reading = workspace.admit(name, "read", "file").then(({ path }) => buffers.read(path));
    const text = (await reading.catch(skipRefusal))?.text;
    if (text?.trim())
      return `Follow the workspace's ${name}:\n${tagged("project_guide", abridge(text, MAX_PROJECT_GUIDE_BYTES))}`;
  }
  return undefined;
}
