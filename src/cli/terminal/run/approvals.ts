import { relative } from "node:path";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { onAbort, Serial } from "../../../base/waiting.js";
import { type AllowList, AllowRule } from "../../../codex/approvals/allow.js";
import { plainCommands } from "../../../codex/approvals/plain-commands.js";
import type { CodexEvent } from "../../../codex/events.js";
import type { FileUpdateChange, ServerRequest } from "../../../codex/generated/protocol.js";
import { movedTo } from "../../../codex/items/patches.js";
import { unwrapCommand } from "../../../codex/items/script.js";
import type { Screen } from "../screen.js";
import { ask, canAsk } from "./ask.js";

/** Something that Codex asked leave for. */
export interface Approval {
  title: string;
  command?: string | undefined;
  /** Relative to the run's folder. */
  paths?: string[] | undefined;
}

interface Parts {
  rule: AllowRule;
  cwd: string;
  screen: Screen;
  mode(): string | undefined;
  /** Only a turn that this run has started is its to refuse: the first answer counts for every client. */
  isOwnTurn(): boolean;
  proposedEdits: Map<string, FileUpdateChange[]>;
  interrupt(): void;
  /** `null` says that it is left to another client. */
  decided(approval: Approval, isAllowed: boolean | null): void;
}

interface Situation {
  matches(rule: AllowRule): boolean;
  isOwnTurn: boolean;
}

/** Answers a run's approvals: by its allow list, or else by asking on the terminal, or else, in its own turn, with a refusal. */
export class Approvals {
  readonly refused: Approval[] = [];
  readonly #askedItems = new Set<string | undefined>();
  readonly #questions = new Serial();

  constructor(private readonly parts: Parts) {}

  /** Returns the id of the chosen option. It has none only once the request has been withdrawn. */
  async choose(permission: acp.RequestPermissionRequest, signal: AbortSignal): Promise<string | undefined> {
    const { options, title, _meta } = permission;
    // The session may spell its folder otherwise, through a link.
    const { request, cwd = this.parts.cwd } = (_meta?.codex ?? {}) as { request?: ServerRequest; cwd?: string };
    const { itemId, command } = (request?.params ?? {}) as { itemId?: string; command?: string | null };
    this.#askedItems.add(itemId);
    const changes = this.parts.proposedEdits.get(itemId ?? "");
    const approval = this.#describe(title, command, changes, cwd);
    const isOwnTurn = this.parts.isOwnTurn();
    const matches = (rule: AllowRule) => this.#matches(rule, request, cwd, changes);
    const chosen = await this.#questions.run(async () =>
      signal.aborted ? undefined : this.#decide(permission, approval, { matches, isOwnTurn }, signal),
    );
    // A question that was withdrawn has not been refused.
    if (!signal.aborted && (chosen || isOwnTurn)) {
      this.#record(approval, chosen?.kind.startsWith("allow") ?? false);
      return (chosen ?? options.find(({ kind }) => kind === "reject_once"))?.optionId;
    }
    if (isOwnTurn) return undefined;
    this.#askedItems.delete(itemId);
    if (!signal.aborted) this.parts.decided(approval, null);
    await new Promise<void>((withdrawn) => onAbort(signal, () => withdrawn()));
    return undefined;
  }

  /** Codex's automatic review, or another client, refuses without this run. */
  observe({ method, params }: CodexEvent): void {
    if (method !== "item/completed" || this.#askedItems.has(params.item.id)) return;
    const { item } = params;
    if (item.type === "commandExecution" && item.status === "declined") {
      this.#record(this.#describe("Run this command?", item.command), false);
    } else if (item.type === "fileChange" && item.status === "declined") {
      this.#record(this.#describe("Edit files?", undefined, item.changes), false);
    }
  }

  async #decide(
    permission: acp.RequestPermissionRequest,
    approval: Approval,
    { matches, isOwnTurn }: Situation,
    signal: AbortSignal,
  ): Promise<acp.PermissionOption | undefined> {
    const { rule, screen, interrupt } = this.parts;
    screen.showRequest(permission);
    if (matches(rule)) {
      screen.line(`  Allowed by ${approval.paths ? "--allow-path" : "--allow"}.`, "green");
      return permission.options.find(({ optionId }) => optionId === "allow_once");
    }
    if (canAsk())
      return ask(screen, permission.options, isOwnTurn ? "refuse" : "leave it to another client", signal, interrupt);
    const outcome = isOwnTurn ? "Refused" : "Left to another client";
    screen.line(
      `  ${outcome}: there is no terminal to ask on. ${this.#advice(approval, { matches, isOwnTurn })}`,
      "yellow",
    );
    return undefined;
  }

  #matches(
    rule: AllowRule,
    request: ServerRequest | undefined,
    cwd: string,
    changes: FileUpdateChange[] = [],
  ): boolean {
    if (request?.method === "item/commandExecution/requestApproval") return rule.allowsCommand(request.params, cwd);
    return (
      request?.method === "item/fileChange/requestApproval" &&
      !request.params.grantRoot &&
      rule.allowsChanges(changes, cwd)
    );
  }

  /** Each list is tried against the request, so that no flag is advised which would not help. */
  #advice({ command, paths }: Approval, { matches, isOwnTurn }: Situation): string {
    const helps = (list: AllowList) => {
      try {
        return matches(new AllowRule(list));
      } catch {
        return false;
      }
    };
    const flags = (flag: string, values: string[]) =>
      [...new Set(values)].map((value) => `${flag} ${shellWord(value)}`).join(" ");
    // A running turn keeps its mode.
    const isReadOnly = isOwnTurn && this.parts.mode() === "read-only";
    if (isReadOnly && helps({ paths: ["."] })) return "To allow edits in this folder, use --mode workspace-write.";
    if (paths && helps({ paths })) return `To allow it, use ${flags("--allow-path", paths)}.`;
    const commands = plainCommands(command ?? "")?.map((words) => words.map(shellWord).join(" "));
    const remedy =
      commands && helps({ commands })
        ? `To allow it, use ${flags("--allow", commands)}.`
        : "No allow list can match it, so run this in a terminal to be asked.";
    return command && isReadOnly
      ? `${remedy} If it only writes in this folder, --mode workspace-write will do.`
      : remedy;
  }

  #describe(title: string, command?: string | null, changes?: FileUpdateChange[], cwd = this.parts.cwd): Approval {
    const paths = changes?.flatMap((change) => [change.path, movedTo(change) ?? []].flat());
    return {
      title,
      command: command ? unwrapCommand(command) : undefined,
      paths: paths?.map((path) => relative(cwd, path)),
    };
  }

  #record(approval: Approval, isAllowed: boolean): void {
    if (!isAllowed) this.refused.push(approval);
    this.parts.decided(approval, isAllowed);
  }
}

export function shellWord(text: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text)) return text;
  return text.includes("'") && !/["$`\\!]/.test(text) ? `"${text}"` : `'${text.replaceAll("'", `'"'"'`)}'`;
}
