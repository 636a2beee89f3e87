import { posix } from "node:path";
import { abortable, settlesWithin } from "../base/waiting.js";
import { bundledRipgrepPath } from "../codex/binary.js";
import { codexHome } from "../codex/home.js";
import type { Tool, ToolContext } from "../codex/thread/tools.js";
import { Refusal } from "../workspace/refusal.js";
import { checkText, MAX_FILE_BYTES, plainText, styledLike } from "../workspace/text.js";
import { Workspace } from "../workspace/workspace.js";
import { checkUnchanged, type Document, documentOf } from "./text/document.js";
import { CODE_MODE_ADVICE, EDITOR_TIMEOUT_MS, serialTools, timeoutRefusal } from "./tool-limits.js";
import { CONVERSATION_LIMITS, readingTools } from "./tools/reading.js";
import { type FileSink, type Written, writingTools } from "./tools/writing.js";

const MAX_REMEMBERED_PATHS = 64;

export const EDITOR_FILES_INSTRUCTIONS = `The user's editor owns the files of this workspace, and may hold changes that are not on disk.
- Use list_files, search_files and read_file to look at files. Shell commands see only what was last saved.
- Make every change with apply_edits, write_file and create_directory. Pass the revision that read_file or your last write returned. If it is stale, read the file again.
- ${CODE_MODE_ADVICE}
- Never use apply_patch, and never write files from the shell: the sandbox is read-only and both are refused. The shell is for commands that only read.`;

/** An editor that can do no more than read and write whole files. Paths are absolute. */
export interface ClientFiles {
  /** `undefined` when the file does not exist. */
  read(path: string, context: ToolContext): Promise<string | undefined>;
  write(path: string, text: string, context: ToolContext): Promise<void>;
  consent(
    change: { path: string; oldText: string | null; newText: string } | { directory: string },
    context: ToolContext,
  ): Promise<boolean>;
}

/** The six file tools, working through such an editor. Throws if `root` cannot be a workspace. */
export function editorFileTools(root: string, files: ClientFiles, options: { allowSensitivePaths?: boolean } = {}) {
  const sink = new ClientSink(
    new Workspace(root, { ...options, codexHome: codexHome(), ripgrepPath: bundledRipgrepPath }),
    files,
  );
  const tools: Tool[] = [...readingTools(sink, CONVERSATION_LIMITS), ...writingTools(sink)];
  // Consent takes as long as the user likes, so the time limit is on each read and write instead.
  return serialTools(tools);
}

class ClientSink implements FileSink {
  readonly diskIsCurrent = false;
  /** Such an editor cannot list its unsaved files. Those that the model has touched are the likeliest. */
  readonly #touched = new Set<string>();

  constructor(
    readonly workspace: Workspace,
    private readonly files: ClientFiles,
  ) {}

  async overlaidPaths(): Promise<string[]> {
    return [...this.#touched];
  }

  async read(path: string, maxBytes: number, context: ToolContext): Promise<Document | undefined> {
    return (await this.#readRaw(path, maxBytes, context))?.document;
  }

  async write(path: string, before: Document | undefined, text: string, context: ToolContext): Promise<Written> {
    const reread = async () => {
      await this.workspace.admit(path, "write", "file");
      const now = await this.#readRaw(path, MAX_FILE_BYTES, context);
      checkUnchanged(path, before, now?.document);
      return now?.raw ?? null;
    };
    const absolute = this.workspace.absolute(path);
    const oldText = await reread();
    await this.#ask({ path: absolute, oldText, newText: styledLike(oldText ?? "", text) }, context);
    const newText = styledLike((await reread()) ?? "", text);
    context.signal.throwIfAborted();
    this.workspace.makeDirectory(posix.dirname(path));
    await answered(this.files.write(absolute, newText, context), context);
    // The editor may format on save. The write has happened even if it cannot be read back.
    const after = await this.read(path, MAX_FILE_BYTES, context).catch(() => undefined);
    return { after: after ?? documentOf(path, plainText(newText)) };
  }

  async makeDirectory(path: string, context: ToolContext): Promise<void> {
    await this.#ask({ directory: this.workspace.absolute(path) }, context);
    this.workspace.makeDirectory(path);
  }

  async #ask(change: Parameters<ClientFiles["consent"]>[0], context: ToolContext): Promise<void> {
    const granted = await abortable(this.files.consent(change, context), context.signal);
    if (granted !== true) throw new Refusal("declined", "The user did not allow this change. Nothing was changed.");
  }

  async #readRaw(path: string, maxBytes: number, context: ToolContext) {
    // An editor may decode other encodings lossily, and would then save the damage.
    const saved = this.workspace.hasSafeDisk ? this.workspace.readText(path, maxBytes) : undefined;
    const answer = await answered(this.files.read(this.workspace.absolute(path), context), context);
    // The editor opens the file by name, so a symlink may have been swapped in meanwhile.
    const { kind } = await this.workspace.admit(path, "read", "file");
    this.#touched.delete(path);
    if (answer === undefined && saved !== undefined) throw new Refusal("invalid", `The editor could not read ${path}.`);
    // Some editors read a missing file as empty.
    if (answer === undefined || (answer === "" && kind === "missing")) return undefined;
    const raw = withFinalNewline(answer, saved ?? "");
    this.#touched.add(path);
    for (const oldest of this.#touched) if (this.#touched.size > MAX_REMEMBERED_PATHS) this.#touched.delete(oldest);
    return { raw, document: documentOf(path, plainText(checkText(path, raw, maxBytes))) };
  }
}

/** Some editors join a buffer's lines, and so leave out the newline that ends the saved file. */
function withFinalNewline(read: string, saved: string): string {
  if (!saved.endsWith("\n")) return read;
  const isOmitted = (read !== "" && !read.endsWith("\n")) || `${plainText(read)}\n` === plainText(saved);
  if (!isOmitted) return read;
  const hasCrlf = read.includes("\n") ? read.includes("\r\n") : saved.endsWith("\r\n");
  return read + (hasCrlf && !read.endsWith("\r") ? "\r\n" : "\n");
}

async function answered<T>(request: Promise<T>, { signal }: ToolContext): Promise<T> {
  const answer = abortable(request, signal);
  if (await settlesWithin(answer, EDITOR_TIMEOUT_MS)) return answer;
  throw timeoutRefusal();
}
