import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../base/errors.js";
import { expandDottedKeys, mergeConfig } from "../../codex/config.js";
import type { ThreadResumeParams } from "../../codex/generated/protocol.js";
import type { SettingsChange } from "../../codex/settings.js";
import { loadOptionsOf } from "../../codex/thread/load-requests.js";
import { invalidParams, invalidRequest, quote } from "../errors.js";
import { type ThreadFields, threadMetadata } from "../extensions/metadata.js";
import { declaredServers, McpServers } from "../mcp/servers.js";
import { SANDBOX_PROFILES } from "../options/rights.js";
import { checkInitialOptions } from "../options/session-options.js";
import { asksForLess, sandboxKeysOf } from "../options/stored-sandbox.js";
import { notice } from "../projection/notices.js";
import { announceSystemPrompt, recordFor } from "./opening.js";
import type { Session } from "./session.js";
import { withdrawRights } from "./stopping.js";
import { readConfig, type Setup, type ThreadParams, threadParams } from "./thread-params.js";

/** Makes these the session's only MCP servers. If one cannot start, the old set stays. */
export async function refreshServers(session: Session, declarations: unknown[]): Promise<void> {
  const { foreground, context, parts, thread } = session;
  if (foreground.isBusy) throw invalidRequest("A session can be refreshed only between turns.");
  const refresh = async () => {
    const configured = await readConfig(context, thread.settings.cwd);
    const mcp = await McpServers.open(context, declarations, configured, { only: true });
    // Only on this load: a server that fails later must not keep the session from loading.
    await reload(session, parts.base, mcp, mcp.required);
  };
  await foreground.after(refresh());
}

/** Applies a resume request to a session that is open. A reload waits for the turn's end, unless it takes rights away. */
export async function resumeOpenSession(session: Session, setup: Setup): Promise<void> {
  const { foreground, context, parts, thread, options } = session;
  const record = recordFor(setup, parts.record);
  const metadata = threadMetadata(context, "resume", setup._meta) ?? {};
  checkSandboxKeys(session, metadata);
  const overrides = givenOf(loadOptionsOf(metadata));
  const servers = declaredServers(context, setup.mcpServers ?? []);
  checkInitialOptions(setup.configOptions ?? []);
  const change = givenOf(settingsChangeOf(metadata));
  if (change) await foreground.after(options.update(change));

  const apply = async () => {
    await foreground.workDone;
    const { cwd } = thread.settings;
    const configured = await readConfig(context, cwd);
    const params = threadParams(context, cwd, record, configured, mergeConfig(parts.base.config, overrides?.config));
    const base = mergeConfig<ThreadParams>(parts.base, params, overrides);
    await reload(session, base, await McpServers.open(context, setup.mcpServers ?? [], configured));
    await announceSystemPrompt(context, thread, parts.record, record);
    await parts.store({ additionalDirectories: record.additionalDirectories, systemPrompt: record.systemPrompt });
  };
  const isSame =
    JSON.stringify(record) === JSON.stringify(parts.record) &&
    isDeepStrictEqual(servers, parts.mcp.declared) &&
    !overrides;
  const dropsDirectory = parts.record.additionalDirectories?.some(
    (path) => !record.additionalDirectories?.includes(path),
  );
  if (dropsDirectory) {
    await foreground.after(withdrawRights(session).then(apply));
  } else if (!isSame) {
    const wasBusy = foreground.isBusy;
    const applied = foreground.after(apply());
    if (!wasBusy) await applied;
    applied.catch((error) =>
      session.conversation.notify(notice("error", "The session kept its earlier setup", messageOf(error))),
    );
  }
  await options.applyInitial(setup.configOptions ?? []);
}

/** An open session hands its sandbox on as it is, so a `config` that newly asks for less would have no effect. */
export function checkSandboxKeys({ parts, thread }: Session, given: ThreadFields | undefined): void {
  if (given?.sandbox ?? given?.permissions) return;
  const loaded = expandDottedKeys(parts.base.config);
  const asked = mergeConfig(loaded, expandDottedKeys(given?.config));
  if (isDeepStrictEqual(sandboxKeysOf(loaded), sandboxKeysOf(asked)) || !asksForLess(asked, thread.settings)) return;
  throw invalidParams(
    "config cannot change the sandbox of an open session. Close it first, or send sandbox or permissions.",
  );
}

function givenOf<Fields extends object>(fields: Fields): Fields | undefined {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length > 0 ? (Object.fromEntries(given) as Fields) : undefined;
}

/** A reload brings the old settings back, so those in the request are applied as a change. */
function settingsChangeOf(params: Omit<ThreadResumeParams, "threadId">): SettingsChange {
  const { model, serviceTier, approvalPolicy, approvalsReviewer, personality, permissions, sandbox } = params;
  if (sandbox && (permissions || !SANDBOX_PROFILES.has(sandbox))) {
    throw invalidParams(`The sandbox ${quote(sandbox)} must be a known one, and cannot be combined with permissions.`);
  }
  const profile = sandbox ? SANDBOX_PROFILES.get(sandbox) : permissions;
  return { model, serviceTier, approvalPolicy, approvalsReviewer, personality, permissions: profile };
}

async function reload(
  { thread, parts }: Session,
  base: ThreadParams,
  mcp: McpServers,
  trial?: ThreadParams["config"],
): Promise<void> {
  try {
    await thread.reloadOnTrial({ ...base, config: mergeConfig(base.config, mcp.config) }, trial);
  } catch (error) {
    await mcp.close();
    throw error;
  }
  const replaced = parts.mcp;
  Object.assign(parts, { base, mcp });
  await replaced.close();
}
