import { resolve } from "node:path";
import { isRecord } from "../../base/json.js";
import { connect } from "../../codex/index.js";
import { switchedOff } from "../../codex/mcp-servers.js";
import {
  byStrength,
  cwdOf,
  type Entry,
  entriesOf,
  folderOf,
  hasNetwork,
  isSandboxed,
  type Permissions,
} from "../sandbox.js";

const PROFILE = "codex-bridge-delegate";
/** Without plugins it cannot delegate in turn, nor meet the review gate. */
const ALONE = ["features.plugins=false", 'approval_policy="never"'];

export interface SessionOptions {
  /** These must hold before a prompt is sent. */
  during?: Record<string, string>;
  /** The session is left with these. */
  after?: Record<string, string>;
}

interface SecondCodex {
  args: string[];
  env: Record<string, string>;
  options: SessionOptions;
}

/** Codex's sandbox cannot start inside another, so a second Codex is not wrapped: it enforces the same entries itself. */
export async function configureSecondCodex(permissions: Permissions, cwd: string): Promise<SecondCodex> {
  const sandboxed = isSandboxed(permissions);
  // The profile is always defined: a thread whose last job crashed still names it, and would not load otherwise.
  const settings = [...ALONE, ...profileSettings(permissions), ...(sandboxed ? ["features.apps=false"] : [])];
  const config = sandboxed ? await confiningConfig(permissions.codexPath, cwd) : {};
  return {
    args: ["--codex-path", permissions.codexPath, ...settings.flatMap((setting) => ["-c", setting])],
    env: { CODEX_CONFIG: JSON.stringify(config) },
    options: {
      during: { mode: sandboxed ? `permission-profile:${PROFILE}` : "agent-full-access", approval_policy: "never" },
      // The user's own Codex does not know the profile, and could not resume a thread that names it.
      after: { mode: "read-only", approval_policy: "on-request" },
    },
  };
}

function profileSettings(permissions: Permissions): string[] {
  const entries = entriesOf(permissions).toSorted(byStrength);
  const access = new Map(entries.map((entry) => [profileKey(entry, cwdOf(permissions)), entry.access]));
  const table = [...access].map(([key, value]) => `${JSON.stringify(key)}="${value}"`).join(",");
  return [
    'default_permissions=":read-only"',
    `permissions.${PROFILE}={filesystem={${table}},network={enabled=${hasNetwork(permissions)}}}`,
  ];
}

function profileKey(entry: Entry, cwd: string): string {
  const { path } = entry;
  if (path.type === "glob_pattern") return resolve(cwd, path.pattern);
  if (path.type === "special" && path.value.kind !== "project_roots") return `:${path.value.kind}`;
  return folderOf(entry, cwd) as string;
}

/** Deals with what, in the user's and the project's configuration, would reach past the entries. */
async function confiningConfig(codexPath: string, cwd: string): Promise<object> {
  await using codex = await connect({ codexPath, args: ["-c", "features.plugins=false"] });
  const { config } = await codex.request("config/read", { cwd });
  // Codex merges profiles of one name.
  if (isRecord(config.permissions) && PROFILE in config.permissions) {
    throw new Error(
      `its configuration has [permissions.${PROFILE}], which would change this job's. Rename that profile`,
    );
  }
  // MCP servers run outside the sandbox, so their tools could write where the job may not.
  return { mcp_servers: switchedOff(config) };
}
