import { isDeepStrictEqual } from "node:util";
import type {
  CollaborationMode,
  ThreadSettings,
  ThreadSettingsUpdateParams,
  ThreadStartResponse,
} from "./generated/protocol.js";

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

export type OpenedThread = ThreadStartResponse & { collaborationMode?: CollaborationMode | null };

export function settingsOf(opened: OpenedThread): Settings {
  const { cwd, model, modelProvider, serviceTier, approvalPolicy, approvalsReviewer } = opened;
  return {
    cwd,
    model,
    modelProvider,
    serviceTier,
    approvalPolicy,
    approvalsReviewer,
    effort: opened.reasoningEffort,
    sandboxPolicy: opened.sandbox,
    activePermissionProfile: opened.activePermissionProfile ?? null,
    collaborationMode: opened.collaborationMode ?? null,
  };
}

/** Whether a change is already in effect, or `undefined` when Codex has not reported enough to tell. */
export function isInEffect(change: SettingsChange, settings: Settings): boolean | undefined {
  const verdicts = Object.entries(change).map(([key, value]) => {
    if (value === undefined) return true;
    if (key === "serviceTier") return (value ?? "default") === (settings.serviceTier ?? "default");
    if (value === null) return true;
    if (key === "permissions") return value === settings.activePermissionProfile?.id;
    if (key === "collaborationMode") {
      const { mode, settings: wanted } = value as CollaborationMode;
      const sameMode = mode === (settings.collaborationMode?.mode ?? "default");
      return sameMode && wanted.model === settings.model && wanted.reasoning_effort === settings.effort;
    }
    if (isDeepStrictEqual(value, settings[key as keyof Settings])) return true;
    // Codex normalises the other values, so a difference proves nothing.
    return ["model", "effort", "approvalPolicy"].includes(key) ? false : undefined;
  });
  if (verdicts.includes(false)) return false;
  return verdicts.includes(undefined) ? undefined : true;
}

/** The change that brings back what a reload or a fork has lost. Empty when nothing is. */
export function changeToRestore(wanted: Settings, actual: Settings): SettingsChange {
  const { model, effort, approvalPolicy, approvalsReviewer, serviceTier, summary, personality } = wanted;
  const profile = wanted.activePermissionProfile?.id;
  const mode = wanted.collaborationMode?.mode ?? "default";
  const parts: SettingsChange[] = [
    { approvalPolicy },
    { approvalsReviewer },
    { serviceTier },
    { summary },
    { personality },
    profile ? { permissions: profile } : { sandboxPolicy: wanted.sandboxPolicy },
    // Only this form can also clear the effort.
    { collaborationMode: { mode, settings: { model, reasoning_effort: effort, developer_instructions: null } } },
  ];
  return Object.assign({}, ...parts.filter((part) => !isInEffect(part, actual)));
}
