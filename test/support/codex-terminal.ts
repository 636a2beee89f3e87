import { until } from "../editors/support/until.mjs";

/** Codex's terminal UI would take fast typing for a paste, and the Enter after it for a line break. */
export const TYPING_FAST = { disable_paste_burst: true };

/**
 * Answers the dialog that shows `option`, with keys that do not depend on its highlight. A dialog discards the keys
 * that arrive just after it is drawn, so they wait until the highlight has moved.
 */
export async function answerDialog(terminal, option, ...keys) {
  const highlightOn = (screen) => /^\s*› (\d)\. /m.exec(screen)?.[1];
  const first = highlightOn(await terminal.see(option));
  const hasMoved = async () => {
    await terminal.press("Down");
    return highlightOn(await terminal.screen()) !== first;
  };
  await until(hasMoved, () => `the highlight to move in the dialog with "${option}"`, 200);
  await terminal.press(...keys);
}
