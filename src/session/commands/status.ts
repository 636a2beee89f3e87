import { checkSignIn, type SignInState } from "../../codex/account.js";
import type { ThreadTokenUsage } from "../../codex/generated/protocol.js";
import { rightsOf } from "../../codex/rights/rights.js";
import { codexCommand } from "../../workspace/codex-command.js";
import { codeSpan } from "../projection/messages.js";
import type { Wanted } from "../setup/wanted.js";
import type { Option } from "../updates.js";
import { AccountLimits } from "../usage/account-limits.js";
import type { Allowance } from "../usage/allowance.js";
import { contextPercent, figure, meterName, meterReading } from "../usage/wording.js";
import { bullets, type CommandTarget, type SlashCommand } from "./command.js";

type Line = [label: string, text: string];

export const statusCommand: SlashCommand = {
  description: "Show the account, its limits, the context used and what Codex may do",
  async run(session) {
    const { codex, thread, terminalCommand, inEditor } = session;
    const wanted = session.wanted();
    const account = await accountLines(session);
    const lines: Line[] = [
      ...account,
      ["Model", describeModel(session.options())],
      ...tokenLines(session.tokens()),
      ["Rights", inEditor ? describeEditorRights(inEditor.hasShell, wanted) : describeRights(wanted)],
      ["Folder", codeSpan(wanted.settings.cwd)],
      ["Session", `${thread.id}, on Codex ${codex.server.version}`],
      terminalCommand
        ? ["In a terminal", codeSpan(terminalCommand)]
        : ["In a terminal", `${codeSpan(`${codexCommand()} resume ${thread.id}`)}, once it is closed here`],
    ];
    return bullets(lines.map(([label, text]) => `**${label}:** ${text}`));
  },
};

async function accountLines({ codex, thread, usesSignIn }: CommandTarget): Promise<Line[]> {
  const limits = AccountLimits.of(codex);
  if (!usesSignIn) return [["Provider", thread.settings.modelProvider], ...limitLines(limits.known)];
  const [signIn, allowances] = await Promise.all([checkSignIn(codex), limits.read()]);
  const hasPlan = signIn.state === "signedIn" && signIn.account.type === "chatgpt";
  const unreported: Line[] = hasPlan && allowances.length === 0 ? [["Limits", "OpenAI has reported none"]] : [];
  return [["Account", describeAccount(signIn)], ...limitLines(allowances), ...unreported];
}

function describeAccount(signIn: SignInState): string {
  if (signIn.state === "signedOut") return `Not signed in${signIn.reason ? `: ${signIn.reason}` : ""}`;
  if (signIn.state === "unknown") return "Unknown, since OpenAI's check of it is not answering";
  if (signIn.state === "notRequired") return "The one that Codex has stored";
  const { account } = signIn;
  if (account.type !== "chatgpt") return account.type === "apiKey" ? "An API key, billed by use" : account.type;
  const plan = account.planType.replaceAll("_", " ").replace(/\b\w/g, (letter) => letter.toUpperCase());
  const workspace = account.workspaceName ? ` (${account.workspaceName})` : "";
  return [account.email, `ChatGPT${plan === "Unknown" ? "" : ` ${plan}`}${workspace}`].filter(Boolean).join(", on ");
}

function limitLines(allowances: Allowance[]): Line[] {
  return allowances.flatMap((one) => one.meters.map((meter): Line => [meterName(one, meter), meterReading(meter)]));
}

function describeModel(options: Option[]): string {
  const value = (id: string) => options.find((option) => option.id === id)?.value;
  const traits = [value("fast-mode") && "fast", value("collaboration_mode") === "plan" && "planning first"];
  return [value("model"), `${value("reasoning_effort")} effort`, ...traits].filter(Boolean).join(", ");
}

function tokenLines(tokens: ThreadTokenUsage | undefined): Line[] {
  if (!tokens) return [["Context", "Not measured until the model answers"]];
  const { last, total, modelContextWindow: size } = tokens;
  const used = figure(last.totalTokens);
  const cached = total.cachedInputTokens > 0 ? ` (${figure(total.cachedInputTokens)} from the cache)` : "";
  return [
    ["Context", size ? `${contextPercent(tokens)}% used (${used} of ${figure(size)} tokens)` : `${used} tokens`],
    ["Tokens so far", `${figure(total.inputTokens)} in${cached}, ${figure(total.outputTokens)} out`],
  ];
}

function describeEditorRights(hasShell: boolean, wanted: Wanted): string {
  const shell = hasShell ? `In its shell, ${describeRights(wanted)}` : "It cannot run commands.";
  return `Codex edits files through your editor. ${shell}`;
}

function describeRights({ settings, load, editorMode }: Wanted): string {
  const { type, network, directories, roots, profile, slashTmp, tmpdir } = rightsOf(
    settings,
    load.additionalDirectories,
  );
  const reach = network ? "can use the network" : "cannot use the network";
  if (editorMode) {
    const edits = editorMode === "read-only" ? "asks before each edit" : "does not ask first";
    return `Codex edits files through your editor, and ${edits}. Its commands can only read, and ${reach}.`;
  }
  const others = [...directories, ...roots].map(codeSpan);
  const places = ["this folder", ...others, ...(slashTmp || tmpdir ? ["temporary files"] : [])];
  const sandbox = {
    readOnly: `Codex can read files but not change them, and ${reach}.`,
    workspaceWrite: `Codex can edit ${new Intl.ListFormat("en-GB").format(places)}. It ${reach}.`,
    dangerFullAccess: "Codex has no sandbox: it can change any file and use the network.",
    externalSandbox: "Codex relies on a sandbox that was set up around it.",
  }[type];
  const allowed = profile ? `Codex can do what your permission profile ${codeSpan(profile)} allows.` : sandbox;
  return `${allowed} ${describeAsking(settings)}`;
}

function describeAsking({ approvalPolicy, approvalsReviewer }: Wanted["settings"]): string {
  if (approvalPolicy === "never") return "It never asks.";
  const who = approvalsReviewer === "user" ? "you" : "a reviewer model";
  if (approvalPolicy === "untrusted") return `It asks ${who} before every command and edit.`;
  if (approvalPolicy === "on-request") return `For anything more, it asks ${who}.`;
  return `For anything more, it asks ${who} where your approval policy lets it.`;
}
