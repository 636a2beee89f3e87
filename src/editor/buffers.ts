import { join, posix } from "node:path";
import { sizeRefusal } from "../workspace/disk.js";
import { Refusal, skipRefusal } from "../workspace/refusal.js";
import { checkText, MAX_FILE_BYTES, plainText } from "../workspace/text.js";
import type { Workspace } from "../workspace/workspace.js";
import type { EditorHost, Snapshot } from "./host.js";
import { lineChanges } from "./text/changes.js";
import { checkUnchanged, type Document, documentOf, linesOf } from "./text/document.js";
import { EDITOR_TIMEOUT_MS } from "./tool-limits.js";

/** `version` is absent when the text came from the disk. */
export interface BufferText extends Document {
  version?: string;
  unsaved: boolean;
}

const NOT_APPLIED = {
  stale: "changed just before the edit",
  readOnly: "is read-only in the editor",
  changedOnDisk: "has unsaved changes in the editor and has also changed on disk, which the user must settle first",
  expired: "could not be edited in time, as the editor was busy",
};

/** The workspace's text as the user has it: a buffer where there is one, else the disk. Paths have been admitted. */
export class Buffers {
  constructor(
    readonly workspace: Workspace,
    private readonly host: EditorHost,
  ) {}

  absolute(path: string): string {
    return join(this.workspace.root, path);
  }

  /** `undefined` for a path outside the workspace. */
  nameOf(path: string): string | undefined {
    try {
      return this.workspace.relative(path);
    } catch (error) {
      return skipRefusal(error);
    }
  }

  /** The name of a path from the editor, if the model may know of it. */
  async admittedName(path: string): Promise<string | undefined> {
    return (await this.workspace.admit(path, "read", "file").catch(skipRefusal))?.path;
  }

  unsavedPaths(): Promise<string[]> {
    return this.host.unsavedPaths();
  }

  /** With `load`, the editor opens the file. That is the only way to read where the disk cannot be read safely. */
  async read(path: string, maxBytes = MAX_FILE_BYTES, load = false): Promise<BufferText | undefined> {
    const snapshot = await this.host.snapshot({ path: this.absolute(path), load });
    if (!snapshot) {
      const raw = this.workspace.readText(path, maxBytes);
      return raw === undefined ? undefined : { ...documentOf(path, plainText(raw)), unsaved: false };
    }
    // The editor opens files by name, so a symlink may have been swapped in meanwhile.
    const { kind } = await this.workspace.admit(path, "read", "file");
    if (kind === "missing" && snapshot.text === "" && !snapshot.unsaved) return undefined;
    // The user still sees a file that was deleted under its buffer, but it is no longer on disk.
    const unsaved = snapshot.unsaved || kind === "missing";
    return textOf(path, { ...snapshot, unsaved, text: checkText(path, snapshot.text, maxBytes) });
  }

  /**
   * Makes `text` the file's content in one editor transaction, unless it is no longer `before`. With `ifClean`, it is
   * saved only if that saves nothing of the user's along with it.
   */
  async edit(
    path: string,
    before: Document | undefined,
    text: string,
    options: { save: boolean | "ifClean"; signal?: AbortSignal },
  ) {
    if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw sizeRefusal(path, MAX_FILE_BYTES);
    // An editor may decode other encodings lossily, and would then save the damage.
    if (this.workspace.hasSafeDisk) this.workspace.readText(path);
    const deadline = Date.now() + EDITOR_TIMEOUT_MS;
    const snapshot = await this.host.snapshot({ path: this.absolute(path), load: true });
    if (!snapshot) throw new Refusal("invalid", `The editor could not open ${path}.`);
    await this.workspace.admit(path, "write", "file");
    checkUnchanged(path, before ?? documentOf(path, ""), textOf(path, snapshot));
    options.signal?.throwIfAborted();
    const outcome = await this.host.edit({
      path: this.absolute(path),
      version: snapshot.version,
      changes: lineChanges(linesOf(snapshot.text), linesOf(text)),
      finalNewline: text.endsWith("\n"),
      save: options.save === "ifClean" ? !snapshot.unsaved : options.save,
      deadline,
    });
    if (outcome.applied) return { ...outcome, after: textOf(path, outcome.after) };
    const code = outcome.reason === "readOnly" ? "protected" : outcome.reason === "expired" ? "timeout" : "stale";
    throw new Refusal(code, `${path} ${NOT_APPLIED[outcome.reason]}. Nothing was changed.`);
  }

  /** Renames the file, or deletes it if there is no `to`, unless it is no longer `before`. */
  async move(before: Document, to?: string): Promise<void> {
    const { path } = before;
    const now = await this.read(path);
    checkUnchanged(path, before, now);
    if (now?.unsaved) throw new Refusal("stale", `${path} has unsaved changes in the editor. Nothing was changed.`);
    if (to === undefined) this.workspace.remove(path);
    else {
      this.workspace.makeDirectory(posix.dirname(to));
      this.workspace.move(path, to);
    }
    await this.host.moved?.({ path: this.absolute(path), to: to && this.absolute(to) });
  }
}

function textOf(path: string, { text, version, unsaved }: Snapshot): BufferText {
  return { ...documentOf(path, text), version, unsaved };
}
