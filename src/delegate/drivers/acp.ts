import * as z from "zod";
import { AcpClient } from "../../acp-client/client.js";
import { AgentError } from "../../acp-client/errors.js";
import type { SessionUpdate } from "../../acp-client/messages.js";
import type { Child } from "../../base/child.js";
import { DEFAULT_MAX_FRAME_BYTES } from "../../rpc/lines.js";
import { AcpTurn } from "./acp-turn.js";
import type { Driver, Observer, PermissionPolicy } from "./driver.js";

const LOOKING_KINDS = ["read", "search", "execute", "fetch", "think"];

const ToolCall = z.object({ toolCallId: z.string(), kind: z.string().nullish() }).optional();
const PermissionRequest = z.object({
  toolCall: ToolCall,
  subject: z.object({ type: z.string(), toolCall: ToolCall }).nullish(),
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

/** Runs a job in an ACP agent, and answers its permission requests by the job's policy. */
export class AcpDriver extends AcpClient implements Driver {
  #turn: AcpTurn | undefined;

  constructor(
    child: Child,
    private policy: PermissionPolicy,
    private readonly observer: Observer,
  ) {
    super(child, DEFAULT_MAX_FRAME_BYTES);
  }

  async prompt(text: string): Promise<string> {
    const turn = new AcpTurn(this.observer);
    this.#turn = turn;
    const { stopReason, error } = await Promise.race([this.runTurn(text), turn.overflow.promise]);
    if (error) throw new AgentError(error);
    if (stopReason !== "end_turn") throw new Error(`it stopped early (${stopReason})`);
    return turn.answer;
  }

  stop(): Promise<unknown> {
    this.policy = "refuse";
    return this.cancelTurn();
  }

  protected observe(update: SessionUpdate, isOwn: boolean): void {
    if (isOwn) this.#turn?.observe(update);
  }

  /** Never an "always" option: that would outlast the job in the agent's own settings. */
  protected async choose(request: unknown): Promise<string | undefined> {
    const { subject, toolCall = subject?.toolCall, options } = PermissionRequest.parse(request);
    const kind = toolCall?.kind ?? this.#turn?.kindOf(toolCall?.toolCallId ?? "");
    const onlyLooks = subject?.type === "command" || LOOKING_KINDS.includes(kind ?? "");
    const allows = this.policy === "read" ? onlyLooks : this.policy !== "refuse";
    const offered = (wanted: string) => options.find((option) => option.kind === wanted);
    const granted = allows ? offered("allow_once") : undefined;
    if (!granted) this.observer.progress("Refused a permission request");
    return (granted ?? offered("reject_once"))?.optionId;
  }
}
