import { expandDottedKeys } from "../../codex/config.js";
import type { SandboxPolicy } from "../../codex/generated/protocol.js";
import { rightsOf, within } from "../../codex/rights/rights.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import { invalidRequest, quote } from "../errors.js";
import type { Options } from "./options.js";
import { type SetupRequest, settingsChangeOf } from "./request.js";
import { allowedBy, sandboxKeysOf } from "./stored-sandbox.js";
import type { Wanted } from "./wanted.js";

const BUILT_IN_PROFILES = new Map<unknown, SandboxPolicy>([
  [":read-only", { type: "readOnly", networkAccess: false }],
  [
    ":workspace",
    {
      type: "workspaceWrite",
      writableRoots: [],
      networkAccess: false,
      excludeSlashTmp: false,
      excludeTmpdirEnvVar: false,
    },
  ],
  [":danger-full-access", { type: "dangerFullAccess" }],
]);

/**
 * Joining a thread that another client has loaded changes nothing about it. This refuses a request for fewer rights than
 * the thread has, and names what else the request cannot have. `ownLoad` is what it would have loaded the thread with.
 */
export function checkJoin(request: SetupRequest, ownLoad: LoadOptions, actual: Wanted, options: Options): string[] {
  const { settings } = actual;
  const config = expandDottedKeys(ownLoad.config);
  const keys = sandboxKeysOf(config);
  const rights = rightsOf(settings);
  const changes = (request.options ?? []).flatMap(({ id, value }) => {
    const change = options.changeIfValid(id, value, actual).settings;
    return change ? { id, change } : [];
  });
  const configured = {
    permissions: keys.profile,
    approvalPolicy: config.approval_policy,
    approvalsReviewer: config.approvals_reviewer,
  };
  const asked = [
    settingsChangeOf(request.thread ?? {}),
    configured as SettingsChange,
    ...changes.map(({ change }) => change),
  ];
  if (!within(rights, allowedBy(keys, rights)) || !asked.every((change) => allowsAllOf(change, settings))) {
    throw invalidRequest(
      "This session is open in another client with more rights than you ask for. Narrow them there, or load it without that setting and then change its mode.",
    );
  }

  const roots = settings.environments?.flatMap(({ runtimeWorkspaceRoots }) => runtimeWorkspaceRoots) ?? [];
  const ownRoots = ownLoad.runtimeWorkspaceRoots ?? [];
  const unasked = roots.filter((root) => root !== settings.cwd && !ownRoots.includes(root));
  if (unasked.length > 0) {
    throw invalidRequest(
      `This session is open in another client, where it also works in ${unasked.map(quote).join(", ")}. Name the same additional directories, or close it there.`,
    );
  }

  const { config: _, ...fields } = request.thread ?? {};
  const isOtherPrompt = request.systemPrompt && request.systemPrompt.text !== actual.load.systemPrompt?.text;
  return [
    ...(request.additionalDirectories ?? [])
      .filter((path) => !roots.includes(path))
      .map((path) => `the directory ${path}`),
    ...(isOtherPrompt ? ["the system prompt"] : []),
    ...changes.map(({ id }) => `the option ${id}`),
    ...Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : `the field ${name}`)),
    ...Object.keys(config).map((key) => `the setting ${key}`),
  ];
}

/** Whether the change, if it were made, would leave the thread all the rights that it has. */
function allowsAllOf(change: SettingsChange, settings: Settings): boolean {
  const { permissions, approvalPolicy, approvalsReviewer } = change;
  const sandboxPolicy = change.sandboxPolicy ?? BUILT_IN_PROFILES.get(permissions);
  if (permissions && !sandboxPolicy && permissions !== settings.activePermissionProfile?.id) return false;
  const changed = {
    ...settings,
    ...(sandboxPolicy && { sandboxPolicy, activePermissionProfile: null }),
    approvalPolicy: approvalPolicy ?? settings.approvalPolicy,
    approvalsReviewer: approvalsReviewer ?? settings.approvalsReviewer,
  };
  return within(rightsOf(settings), rightsOf(changed));
}
