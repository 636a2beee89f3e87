/**
 * Codex reports no command that fails at once on a sandbox denial, though it may have changed files by then. It shows
 * only in that the model responds once more, with nothing in between to respond to.
 */
export class HiddenCommands {
  #unexplained = 0;
  #isExplained = false;
  #countedTokens: number | undefined;

  /** Something has been shown that the model will respond to, such as a tool call. */
  explain(): void {
    this.#isExplained = true;
  }

  /** Takes the thread's token total, which Codex repeats when only the rate limits are news. */
  responded(totalTokens: number): void {
    if (totalTokens === this.#countedTokens) return;
    if (!this.#isExplained) this.#unexplained++;
    [this.#countedTokens, this.#isExplained] = [totalTokens, false];
  }

  /** The answer that completes a turn is a response without a call, too. */
  mayHaveRun({ isCompleted }: { isCompleted: boolean }): boolean {
    return this.#unexplained > Number(isCompleted);
  }
}
