import { visible } from "../../base/printable.js";
import { Serial } from "../../base/waiting.js";
import type { PermissionRequest } from "../drivers/driver.js";
import { writesAnywhere } from "../sandbox.js";
import type { LaunchPlan } from "./launch.js";

/** A request that cannot be shown whole is not put to the user. */
const MAX_SHOWN_CHARACTERS = 10_000;

export interface ApprovalHost {
  progress(line: string): void;
  waiting(reason: string | undefined): void;
  /** Absent where nobody can be asked. Anything but a clear yes is a no. */
  askUser?: ((question: string, withdrawn: AbortSignal) => Promise<boolean>) | undefined;
}

/** Answers one agent's permission requests. The sandbox binds whatever is granted here. */
export class Approvals {
  /** The requests that the agent's `approvals` setting, or the user, turned down. */
  refusedCount = 0;
  readonly #questions = new Serial();

  constructor(
    private readonly plan: LaunchPlan,
    private readonly host: ApprovalHost,
  ) {}

  async permits(request: PermissionRequest, withdrawn: AbortSignal): Promise<boolean> {
    const { agent, permissions } = this.plan;
    // A second Codex asks only for what lies beyond its sandbox.
    const isBeyondJob = agent.protocol === "codex" || (!request.onlyLooks && !writesAnywhere(permissions));
    if (isBeyondJob) return this.#logged(false, "Refused a permission request");
    if (agent.approvals !== "ask" && agent.approvals !== "refuse") {
      return this.#logged(true, "Granted a permission request without asking");
    }
    if (agent.approvals === "ask" && (await this.#questions.run(() => this.#ask(request, withdrawn)))) {
      return this.#logged(true, "The user granted a permission request");
    }
    this.refusedCount++;
    return this.#logged(false, "Refused a permission request");
  }

  async #ask({ description }: PermissionRequest, withdrawn: AbortSignal): Promise<boolean> {
    const { askUser } = this.host;
    if (!askUser || withdrawn.aborted || !description || description.length > MAX_SHOWN_CHARACTERS) return false;
    this.host.waiting("the user's answer to a permission request");
    const isGranted = await askUser(
      `${this.plan.agent.title} asks for permission:\n${visible(description)}`,
      withdrawn,
    );
    this.host.waiting(undefined);
    return isGranted;
  }

  #logged(isGranted: boolean, line: string): boolean {
    this.host.progress(line);
    return isGranted;
  }
}
