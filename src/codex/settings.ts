import { isDeepStrictEqual } from "node:util";
import type {
  CollaborationMode,
  SandboxPolicy,
  ThreadResumeResponse,
  ThreadSettings,
  ThreadSettingsUpdateParams,
  ThreadStartResponse,
} from "./generated/protocol.js";
import { hasSameSandbox, policyOf, rightsOf } from "./rights/rights.js";

/** A thread's settings in effect. Codex reports the optional ones only after the first change. */
export type Settings = Partial<Omit<ThreadSettings, "collaborationMode">> &
  Pick<
    ThreadSettings,
    | "cwd"
    | "model"
    | "modelProvider"
    | "effort"
    | "serviceTier"
    | "approvalPolicy"
    | "approvalsReviewer"
    | "sandboxPolicy"
    | "activePermissionProfile"
  > & { collaborationMode: CollaborationMode | null };

export type SettingsChange = Omit<ThreadSettingsUpdateParams, "threadId">;

export type OpenedThread = ThreadStartResponse &
  Partial<Pick<ThreadResumeResponse, "collaborationMode" | "initialTurnsPage" | "itemsBackwardsCursor">> & {
    /** Another client had the thread loaded, so Codex has ignored what it was to be loaded with. */
    isJoined?: boolean;
  };

export function settingsOf(opened: OpenedThread): Settings {
  const { cwd, model, modelProvider, serviceTier, approvalPolicy, approvalsReviewer } = opened;
  return {
    cwd,
    model,
    modelProvider,
    serviceTier,
    approvalPolicy,
    approvalsReviewer,
    environments: opened.thread.environments,
    effort: opened.reasoningEffort,
    sandboxPolicy: opened.sandbox,
    activePermissionProfile: opened.activePermissionProfile ?? null,
    collaborationMode: opened.collaborationMode ?? null,
  };
}

/** Whether a change is already in effect, or `undefined` when Codex has not reported enough to tell. */
export function isInEffect(change: SettingsChange, settings: Settings): boolean | undefined {
  // A collaboration mode carries its own model and effort, which win.
  const effective = change.collaborationMode ? { ...change, model: undefined, effort: undefined } : change;
  const verdicts = Object.entries(effective).map(([key, value]) => isValueInEffect(key, value, settings));
  if (verdicts.includes(false)) return false;
  return verdicts.includes(undefined) ? undefined : true;
}

function isValueInEffect(key: string, value: unknown, settings: Settings): boolean | undefined {
  if (value === undefined) return true;
  if (key === "serviceTier") return tierOf(value) === tierOf(settings.serviceTier);
  if (value === null) return true;
  if (key === "permissions") return value === settings.activePermissionProfile?.id;
  if (key === "collaborationMode") return isModeInEffect(value as CollaborationMode, settings);
  if (key === "sandboxPolicy") {
    const now = rightsOf(settings);
    const asked = rightsOf({ ...settings, sandboxPolicy: value as SandboxPolicy });
    // Its roots are among the values that Codex normalises.
    if (settings.activePermissionProfile || !hasSameSandbox({ ...asked, roots: now.roots }, now)) return false;
  }
  if (isDeepStrictEqual(value, settings[key as keyof Settings])) return true;
  // Codex normalises the other values, so a difference proves nothing.
  return typeof value === "string" && ["model", "effort", "approvalPolicy"].includes(key) ? false : undefined;
}

function tierOf(tier: unknown): unknown {
  return tier === "fast" ? "priority" : (tier ?? "default");
}

function isModeInEffect({ mode, settings: wanted }: CollaborationMode, settings: Settings): boolean {
  const current = settings.collaborationMode;
  // Without instructions of its own, a mode gets Codex's.
  const instructions = wanted.developer_instructions;
  return (
    mode === (current?.mode ?? "default") &&
    wanted.model === settings.model &&
    (wanted.reasoning_effort ?? null) === settings.effort &&
    (!instructions || instructions === current?.settings.developer_instructions)
  );
}

/** The settings' own policy would bring back a directory that the thread has dropped since. */
export function sandboxChangeTo(settings: Settings): SettingsChange {
  const profile = settings.activePermissionProfile;
  return profile ? { permissions: profile.id } : { sandboxPolicy: policyOf(rightsOf(settings)) };
}

/** The change that brings back what a reload or a fork has lost. Empty when nothing is. */
export function changeToRestore(wanted: Settings, actual: Settings): SettingsChange {
  const { model, effort, approvalPolicy, approvalsReviewer, serviceTier, summary, personality, environments } = wanted;
  const profile = wanted.activePermissionProfile?.id;
  const mode = wanted.collaborationMode?.mode ?? "default";
  const isLocalOnly = environments?.length === 1 && environments[0]?.environmentId === "local";
  const parts: SettingsChange[] = [
    { approvalPolicy },
    { approvalsReviewer },
    { serviceTier },
    { summary },
    { personality },
    { disabledPluginIds: wanted.disabledPluginIds?.length ? wanted.disabledPluginIds : undefined },
    // Codex falls back to the local one, which would hand a thread without environments a shell.
    { environments: isLocalOnly ? undefined : environments },
    !profile && !actual.activePermissionProfile && hasSameSandbox(rightsOf(wanted), rightsOf(actual))
      ? {}
      : sandboxChangeTo(wanted),
    // Only this form can also clear the effort.
    { collaborationMode: { mode, settings: { model, reasoning_effort: effort, developer_instructions: null } } },
  ];
  return Object.assign({}, ...parts.filter((part) => !isInEffect(part, actual)));
}
