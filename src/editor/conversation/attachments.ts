import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import type { Command } from "../../session/updates.js";
import { fields, git } from "../../workspace/git.js";
import { Refusal, skipRefusal } from "../../workspace/refusal.js";
import type { Attachment } from "../api.js";
import type { Core } from "../core.js";
import { describePlace } from "../history/anchor.js";
import { terminatedLines } from "../text/changes.js";
import { abridge } from "../text/document.js";

const MAX_ATTACHED_TEXT_BYTES = 512 * 1024;
const MAX_ATTACHED_IMAGE_BYTES = 20 * 1024 * 1024;
const MAX_PLACE_BYTES = 1024;
const MAX_ATTACHMENTS = 200;

const IMAGE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

export type Block =
  | { type: "text"; text: string }
  | { type: "resource"; resource: { uri: string; text: string } }
  | { type: "image"; mimeType: string; data: string };

/** Reads what the user has attached, under the same path policy as the model's own reads. */
export async function attachedBlocks(core: Core, attachments: Attachment[]): Promise<Block[]> {
  if (attachments.length > MAX_ATTACHMENTS)
    throw new Refusal("tooLarge", `A prompt takes ${MAX_ATTACHMENTS} attachments at most.`);
  const blocks: Block[] = [];
  const room = { text: MAX_ATTACHED_TEXT_BYTES, images: MAX_ATTACHED_IMAGE_BYTES };
  for (const attachment of attachments) {
    if (attachment.kind === "image") {
      room.images -= (await stat(attachment.path)).size;
      if (room.images < 0)
        throw new Refusal("tooLarge", `The attached images exceed ${MAX_ATTACHED_IMAGE_BYTES / 1024 / 1024} MiB.`);
      blocks.push(await imageAt(attachment.path));
      continue;
    }
    const reading = resourceOf(core, attachment);
    const resource = await (attachment.kind === "file" && attachment.optional ? reading.catch(skipRefusal) : reading);
    if (!resource) continue;
    room.text -= Buffer.byteLength(resource.text);
    if (room.text < 0) {
      const advice = "Attach less, or name files for Codex to read.";
      throw new Refusal(
        "tooLarge",
        `With ${resource.uri}, the attached text exceeds ${MAX_ATTACHED_TEXT_BYTES / 1024} KiB. ${advice}`,
      );
    }
    blocks.push({ type: "resource", resource });
  }
  return blocks;
}

/** The skills that a prompt names with `$`. Codex finds them itself only when it has an environment to read them in. */
export async function skillBlocks(prompt: string, commands: Command[]): Promise<Block[]> {
  const named = new Set(prompt.match(/(?<=(?:^|[\s(/])\$)[\w:-]*\w/g));
  const skills = commands.filter((command) => command.type === "skill").filter(({ name }) => named.has(name));
  return Promise.all(
    skills.map(async ({ name, path }) => {
      const text = abridge(await readFile(path, "utf8"), MAX_ATTACHED_TEXT_BYTES);
      return { type: "resource", resource: { uri: `the skill $${name}, to follow (${path})`, text } };
    }),
  );
}

async function resourceOf(core: Core, attachment: Exclude<Attachment, { kind: "image" }>) {
  switch (attachment.kind) {
    case "text":
      return { uri: attachment.title, text: attachment.text.toWellFormed() };
    case "file":
      return fileAt(core, attachment);
    case "places":
      return { uri: attachment.title, text: await listOf(core, attachment) };
    case "diff":
      return { uri: "git diff HEAD", text: await gitDiff(core) };
  }
}

async function fileAt(
  { workspace, buffers }: Core,
  { path: input, start, end = start }: Extract<Attachment, { kind: "file" }>,
) {
  const { path } = await workspace.admit(input, "read", "file");
  const document = await buffers.read(path, undefined, !workspace.hasSafeDisk);
  if (!document) throw new Refusal("missing", `${path} does not exist.`);
  const state = `(revision ${document.revision}${document.unsaved ? ", unsaved" : ""})`;
  if (start === undefined || end === undefined) return { uri: `${path} ${state}`, text: document.text };
  const lines = terminatedLines(document.text).slice(start, end + 1);
  if (lines.length === 0) throw new Refusal("invalid", `Those lines are not in ${path}.`);
  return { uri: `${describePlace({ path, start, end: start + lines.length - 1 })} ${state}`, text: lines.join("") };
}

async function listOf({ buffers }: Core, { places, total = places.length }: Extract<Attachment, { kind: "places" }>) {
  const rows: string[] = [];
  for (const { path, line, text } of places) {
    const name = path && (await buffers.admittedName(path));
    if (!path || name) rows.push((name ? `${name}:${line + 1}: ` : "") + abridge(text, MAX_PLACE_BYTES));
  }
  return [...rows, ...(rows.length < total ? [`(${total - rows.length} more are left out.)`] : [])].join("\n");
}

async function gitDiff({ workspace, buffers }: Core): Promise<string> {
  const diff = [
    "diff",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-renames",
    "--ignore-submodules",
    "--relative",
  ];
  const names = async (...args: string[]) => fields(await git(workspace.root, [...args, "-z"]));
  const changed = await names(...diff, "HEAD", "--name-only").catch(() => {
    throw new Refusal("missing", "There is no Git diff: the workspace has no commit, or Git is not installed.");
  });
  const untracked = await names("ls-files", "--others", "--exclude-standard");
  const refused = new Set<string>();
  for (const path of [...changed, ...untracked]) if (!(await buffers.admittedName(path))) refused.add(path);
  const exclusions = changed.filter((path) => refused.has(path)).map((path) => `:(exclude,literal)${path}`);
  const hunks = await git(workspace.root, [...diff, "HEAD", "--", ".", ...exclusions]);
  const text =
    hunks +
    untracked
      .filter((path) => !refused.has(path))
      .map((path) => `Untracked: ${path}\n`)
      .join("");
  if (!text) throw new Refusal("missing", "There is no Git diff: nothing has changed since HEAD.");
  return text;
}

/** Only the user names an image, so it may be anywhere, as screenshots are. */
async function imageAt(path: string): Promise<Block> {
  const mimeType = IMAGE_TYPES[extname(path).toLowerCase()];
  if (!mimeType) throw new Refusal("invalid", `${path} is not a PNG, JPEG, GIF or WebP image.`);
  return { type: "image", mimeType, data: await readFile(path, "base64") };
}
