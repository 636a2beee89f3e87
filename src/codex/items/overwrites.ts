// Codex reports a patch that adds a file in the same way whether or not it lands on another file.
import type { FileUpdateChange } from "../generated/protocol.js";

const EXISTING_FILE = /^--- a\/(.+)\n\+\+\+ .*\n/m;

/** The hunks of the turn's diff for a file that is reported as added, if it was there before the turn. */
export function overwritingHunks(turnDiff: string, { path, kind }: FileUpdateChange): string | undefined {
  if (kind.type !== "add") return undefined;
  const edited = turnDiff.split(/^diff --git /m).flatMap((section) => {
    const header = EXISTING_FILE.exec(section);
    return header ? { name: `/${header[1]}`, hunks: section.slice(header.index + header[0].length) } : [];
  });
  const slashed = path.replaceAll("\\", "/");
  // Names there are relative, so of two that fit, the longer is meant.
  const isNew = (name: string) => turnDiff.includes(`--- /dev/null\n+++ b${name}\n`);
  const names = [...slashed.matchAll(/\//g)].map(({ index }) => slashed.slice(index));
  const name = names.find((candidate) => isNew(candidate) || edited.some((file) => file.name === candidate));
  return edited.find((file) => file.name === name)?.hunks;
}
