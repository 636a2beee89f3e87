import type { PermissionProfileSummary } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { Choice } from "../update.js";
import { rightsChange } from "./rights.js";
import { hasSameSandbox } from "./stored-sandbox.js";

/** A session's modes: what each is called, and what it sets in Codex. */
export interface Modes {
  current(settings: Settings): string;
  choices(settings: Settings): Choice[];
  /** `id` is one of the choices. `apply` puts a change into effect. */
  choose(id: string, apply: (change: SettingsChange) => Promise<unknown>): Promise<void>;
}

const PROFILE_PREFIX = "permission-profile:";
const CONFIGURED = "configured";
const RESTORED = "restored";

export const MODE_ALIASES = new Map([
  ["auto", "workspace-write"],
  ["full-access", "agent-full-access"],
]);

const PRESETS = [
  {
    value: "read-only",
    name: "Read-only",
    description: "Asks before it edits a file or uses the network",
    change: { permissions: ":read-only", approvalPolicy: "on-request", approvalsReviewer: "user" },
  },
  {
    value: "workspace-write",
    name: "Workspace",
    description: "Edits the workspace, and asks before it goes beyond it",
    change: { permissions: ":workspace", approvalPolicy: "on-request", approvalsReviewer: "user" },
  },
  {
    value: "agent",
    name: "Workspace, with automatic review",
    description: "Edits the workspace. A reviewer model decides what may go beyond it",
    change: { permissions: ":workspace", approvalPolicy: "on-request", approvalsReviewer: "auto_review" },
  },
  {
    value: "agent-full-access",
    name: "Full access",
    description: "No sandbox, and never asks",
    change: { permissions: ":danger-full-access", approvalPolicy: "never", approvalsReviewer: "user" },
  },
] satisfies Array<Choice & { change: SettingsChange }>;

/** The modes of a session in which Codex's sandbox decides what may be written. */
export class SandboxModes implements Modes {
  /** The latest settings that no mode equalled, kept so that the user can go back to them. */
  readonly #unnamed = new Map<string, Settings>();
  /** What the session came back with, if that is less than the configuration gives. */
  readonly #restored: Settings | undefined;

  constructor(
    private readonly profiles: PermissionProfileSummary[],
    private readonly additionalDirectories: () => string[],
    configured: Settings | undefined,
    opened: Settings,
  ) {
    if (!configured) return;
    this.current(configured);
    if (!hasSameSandbox(configured, opened)) this.#restored = opened;
  }

  current(settings: Settings): string {
    const profile = settings.activePermissionProfile?.id;
    if (profile && this.#ownProfiles().some(({ id }) => id === profile)) return PROFILE_PREFIX + profile;
    const builtIn = this.#equivalentProfile(settings);
    const preset = this.#presets().find(
      ({ change }) =>
        change.permissions === builtIn &&
        change.approvalPolicy === settings.approvalPolicy &&
        change.approvalsReviewer === settings.approvalsReviewer,
    );
    if (preset) return preset.value;
    const value = this.#restored && hasSameSandbox(this.#restored, settings) ? RESTORED : CONFIGURED;
    this.#unnamed.set(value, settings);
    return value;
  }

  choices(settings: Settings): Choice[] {
    this.current(settings);
    return [
      ...[...this.#unnamed].map(([value, unnamed]) => ({
        value,
        name: value === RESTORED ? "Restored" : "Configured",
        description: describe(unnamed),
      })),
      ...this.#presets().map(({ value, name, description }) => ({ value, name, description })),
      ...this.#ownProfiles().map(({ id, description }) => ({
        value: PROFILE_PREFIX + id,
        name: id,
        description: description ?? "A permission profile from your Codex configuration",
      })),
    ];
  }

  async choose(id: string, apply: (change: SettingsChange) => Promise<unknown>): Promise<void> {
    const unnamed = this.#unnamed.get(id);
    const change = unnamed ? rightsChange(unnamed) : PRESETS.find(({ value }) => value === id)?.change;
    await apply(change ?? { permissions: id.slice(PROFILE_PREFIX.length) });
  }

  /** An administrator's requirements can rule some out. */
  #presets() {
    return PRESETS.filter(({ change }) => this.profiles.find(({ id }) => id === change.permissions)?.allowed !== false);
  }

  #ownProfiles(): PermissionProfileSummary[] {
    return this.profiles.filter(({ id, allowed }) => allowed && !id.startsWith(":"));
  }

  /** The built-in profile that allows exactly what the settings do. */
  #equivalentProfile({ activePermissionProfile, sandboxPolicy: policy }: Settings): string | undefined {
    if (activePermissionProfile && !activePermissionProfile.id.startsWith(":")) return undefined;
    if (policy.type === "dangerFullAccess") return ":danger-full-access";
    if (policy.type === "externalSandbox" || policy.networkAccess) return undefined;
    if (policy.type === "readOnly") return ":read-only";
    const hasOwnRoots = policy.writableRoots.some((root) => !this.additionalDirectories().includes(root));
    return hasOwnRoots || policy.excludeSlashTmp || policy.excludeTmpdirEnvVar ? undefined : ":workspace";
  }
}

function describe({ sandboxPolicy: policy, approvalPolicy }: Settings): string {
  const sandbox = {
    readOnly: "Read-only",
    workspaceWrite: "Edits the workspace",
    dangerFullAccess: "No sandbox",
    externalSandbox: "External sandbox",
  };
  const network = "networkAccess" in policy && policy.networkAccess === true ? ", with network" : "";
  const roots = "writableRoots" in policy ? policy.writableRoots.map((root) => ` and ${root}`).join("") : "";
  const approval = typeof approvalPolicy === "string" ? approvalPolicy : "granular";
  return `${sandbox[policy.type]}${roots}${network}. Approval policy: ${approval}`;
}
