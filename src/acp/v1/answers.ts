import type { Append } from "../../session/updates.js";
import type { ClientProfile } from "../client-profiles.js";
import { agentChunk } from "../v2/outlet.js";
import type { Output } from "../wire/output.js";
import { FileLinks, linkFindings } from "./file-links.js";

/** The text of a session's agent messages. Few v1 clients look at a message's id, so a break keeps them apart. */
export class V1Answers {
  #latest: { id: string; phase: Append["phase"]; links: FileLinks | undefined } | undefined;

  constructor(
    private readonly output: Output,
    private readonly sessionId: string,
    private readonly cwd: string,
    private readonly profile: ClientProfile,
  ) {}

  append(id: string, text: string, phase: Append["phase"]): void {
    if (this.#latest?.id !== id) {
      this.flush();
      if (this.#latest) this.output.update(this.sessionId, agentChunk(phase)(id, "\n\n"));
      this.#latest = { id, phase, links: this.profile.needsFileUris ? new FileLinks(this.cwd) : undefined };
    }
    this.#send(this.#latest.links?.push(text) ?? text);
  }

  sendWhole(id: string, text: string, phase: Append["phase"]): void {
    this.append(id, this.profile.needsFileUris ? linkFindings(text, this.cwd) : text, phase);
    this.flush();
  }

  /** Sends what looked like the start of a link. */
  flush(): void {
    this.#send(this.#latest?.links?.end());
  }

  /** The next message follows a prompt, and needs no break. */
  endTurn(): void {
    this.flush();
    this.#latest = undefined;
  }

  #send(text: string | undefined): void {
    if (text && this.#latest) this.output.append(this.sessionId, this.#latest.id, text, agentChunk(this.#latest.phase));
  }
}
