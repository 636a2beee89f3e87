const MAX_ANSWER_CHARACTERS = 4_000_000;
const MAX_REMARK_CHARACTERS = 200;

/**
 * An agent's answer: all that it says in a turn, since a report is often followed by a last word or a warning.
 * Only a one-line remark that leads up to a tool call, such as "Let me look.", is left out.
 */
export class Answer {
  readonly #messages: Array<{ id: string; text: string; precedesWork?: boolean }> = [];
  readonly #confirmed = new Set<string>();
  #isOpen = false;
  #length = 0;

  get text(): string {
    const lastConfirmed = this.#messages.findLastIndex(({ id }) => this.#confirmed.has(id));
    const brokeOff = (id: string, index: number) => id !== "" && index < lastConfirmed && !this.#confirmed.has(id);
    const said = this.#messages.filter(({ id, text }, index) => text.trim() && !brokeOff(id, index));
    const isRemark = (text: string) => text.length <= MAX_REMARK_CHARACTERS && !text.trim().includes("\n");
    return said
      .filter((message) => message === said.at(-1) || !(message.precedesWork && isRemark(message.text)))
      .map(({ text }) => text.replace(/^\s*\n/, "").trimEnd())
      .join("\n\n");
  }

  /** Returns whether this starts a message. Throws past the limit. */
  add(id: string, text: string, { replaces = false } = {}): boolean {
    const last = this.#messages.at(-1);
    // Without ids, only a tool call separates two messages.
    const known = id
      ? this.#messages.findLast((message) => message.id === id)
      : this.#isOpen && last?.id === "" && last;
    const message = known || { id, text: "" };
    if (!known) this.#messages.push(message);
    this.#isOpen = true;
    this.#length += text.length - (replaces ? message.text.length : 0);
    if (this.#length > MAX_ANSWER_CHARACTERS)
      throw new Error(`its answer is longer than ${MAX_ANSWER_CHARACTERS} characters`);
    Object.assign(message, { text: replaces ? text : message.text + text, precedesWork: false });
    return !known;
  }

  /** For an agent that says which messages are whole. One that it passed over broke off, and is void. */
  confirm(id: string): void {
    this.#confirmed.add(id);
  }

  /** The message that is being written is void, as when its stream is retried. */
  discardOpenMessage(): void {
    if (this.#isOpen) this.#length -= this.#messages.pop()?.text.length ?? 0;
    this.#isOpen = false;
  }

  /** Noting a plan is no work: what was said before it may well be the answer. */
  toolCalled({ isWork }: { isWork: boolean }): void {
    this.#isOpen = false;
    const last = this.#messages.at(-1);
    if (last && isWork) last.precedesWork = true;
  }
}
