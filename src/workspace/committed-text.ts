import { sizeRefusal } from "./disk.js";
import { commitOf, GitError, gitBytes } from "./git.js";
import { Refusal } from "./refusal.js";
import { decodeText } from "./text.js";

/** A tracked file's text at HEAD. */
export async function committedText(root: string, path: string, maxBytes: number) {
  const commit = await commitOf(root, "HEAD").catch(() => undefined);
  if (!commit) throw new Refusal("missing", "The workspace has no Git commit, or Git is not installed.");
  const reading = gitBytes(root, ["cat-file", "blob", `${commit}:./${path}`], { maxOutputBytes: maxBytes });
  const bytes = await reading.catch((error) => {
    const reason = error instanceof GitError && error.reason;
    if (reason === "tooMuchOutput") throw sizeRefusal(`${path} at HEAD`, maxBytes);
    if (reason === "timeout") throw new Refusal("timeout", error.message);
    throw new Refusal("missing", `${path} is not tracked at HEAD (${commit}).`);
  });
  return { commit, text: decodeText(`${path} at HEAD`, bytes) };
}
