import { isDeepStrictEqual } from "node:util";
import type { PermissionProfileSummary } from "../../codex/generated/protocol.js";
import { hasSameSandbox, rightsOf } from "../../codex/rights/rights.js";
import { type Settings, type SettingsChange, sandboxChangeTo } from "../../codex/settings.js";
import type { Choice } from "../updates.js";
import { type Catalog, isAllowed } from "./catalog.js";
import type { SetupChange, Wanted } from "./wanted.js";

/** A session's modes: what each is called, and what it sets in Codex. */
export interface Modes {
  current(wanted: Pick<Wanted, "settings" | "editorMode">): string;
  choices(wanted: Wanted): Choice[];
  /** `id` is one of the choices. */
  changeTo(id: string): SetupChange;
}

const PROFILE_PREFIX = "permission-profile:";
const CONFIGURED = "configured";
const CUSTOM = "custom";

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
    name: "Auto-review",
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
  /** The configured settings and the latest others, where no mode equals them, so that the user can go back. */
  readonly #unnamed = new Map<string, Settings>();

  constructor(
    private readonly catalog: Catalog,
    private readonly configured: Settings,
  ) {
    this.current({ settings: configured });
  }

  current({ settings }: Pick<Wanted, "settings">): string {
    const profile = settings.activePermissionProfile?.id;
    if (profile && this.#ownProfiles().some(({ id }) => id === profile)) return PROFILE_PREFIX + profile;
    const builtIn = equivalentProfile(settings);
    const preset = this.#presets().find(({ change }) => change.permissions === builtIn && asksAlike(change, settings));
    if (preset) return preset.value;
    const value =
      hasSameSandbox(rightsOf(this.configured), rightsOf(settings)) && asksAlike(this.configured, settings)
        ? CONFIGURED
        : CUSTOM;
    this.#unnamed.set(value, settings);
    return value;
  }

  choices(wanted: Wanted): Choice[] {
    this.current(wanted);
    return [
      ...[...this.#unnamed].map(([value, unnamed]) => ({
        value,
        name: value === CUSTOM ? "Custom" : "Configured",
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

  changeTo(id: string): SetupChange {
    const unnamed = this.#unnamed.get(id);
    const change = unnamed ? rightsChange(unnamed) : PRESETS.find(({ value }) => value === id)?.change;
    return { settings: change ?? { permissions: id.slice(PROFILE_PREFIX.length) } };
  }

  /** An administrator's requirements can rule some out. */
  #presets() {
    const { profiles, requirements } = this.catalog;
    return PRESETS.filter(
      ({ change }) =>
        profiles.find(({ id }) => id === change.permissions)?.allowed !== false &&
        isAllowed(change.approvalPolicy, requirements?.allowedApprovalPolicies) &&
        isAllowed(change.approvalsReviewer, requirements?.allowedApprovalsReviewers),
    );
  }

  #ownProfiles(): PermissionProfileSummary[] {
    return this.catalog.profiles.filter(({ id, allowed }) => allowed && !id.startsWith(":"));
  }
}

type Asking = Pick<Settings, "approvalPolicy" | "approvalsReviewer">;

function asksAlike(first: Asking, second: Asking): boolean {
  return (
    first.approvalsReviewer === second.approvalsReviewer &&
    // Node takes a millisecond to load the deep comparison, and a policy is usually a string.
    (first.approvalPolicy === second.approvalPolicy || isDeepStrictEqual(first.approvalPolicy, second.approvalPolicy))
  );
}

/** The built-in profile that allows exactly what the settings do. */
function equivalentProfile(settings: Settings): string | undefined {
  const { type, network, slashTmp, tmpdir, roots, profile } = rightsOf(settings);
  if (profile) return undefined;
  if (type === "dangerFullAccess") return ":danger-full-access";
  if (type === "externalSandbox" || network) return undefined;
  if (type === "readOnly") return ":read-only";
  return slashTmp && tmpdir && roots.length === 0 ? ":workspace" : undefined;
}

function rightsChange(settings: Settings): SettingsChange {
  const { approvalPolicy, approvalsReviewer } = settings;
  return { ...sandboxChangeTo(settings), approvalPolicy, approvalsReviewer };
}

function describe(settings: Settings): string {
  const { type, network, roots } = rightsOf(settings);
  const sandbox = {
    readOnly: "Read-only",
    workspaceWrite: "Edits the workspace",
    dangerFullAccess: "No sandbox",
    externalSandbox: "External sandbox",
  };
  const withNetwork = network && type !== "dangerFullAccess" ? ", with network" : "";
  const approval = typeof settings.approvalPolicy === "string" ? settings.approvalPolicy : "granular";
  return `${[sandbox[type], ...roots].join(" and ")}${withNetwork}. Approval policy: ${approval}`;
}
