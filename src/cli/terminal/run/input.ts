import { readFileSync, realpathSync, statSync } from "node:fs";
import { extname } from "node:path";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { messageOf } from "../../../base/errors.js";
import { isRecord } from "../../../base/json.js";
import { abortable } from "../../../base/waiting.js";
import { type AnswerFormat, answerFormat } from "../../../codex/answer-format.js";

const SILENCE_MS = 3_000;
/** Codex's own limit on the text of a prompt. */
const MAX_PIPED_CHARACTERS = 1_048_576;
/** In base64 they must still fit in one frame. */
const MAX_IMAGE_MIB = 32;
const IMAGE_TYPES = new Map(
  Object.entries({ ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp" }),
);

export const EMPTY_PROMPT = "The prompt is empty. Give it as an argument, or pipe it in.";

export interface Prompt {
  text: string;
  /** What was piped in beside it. */
  piped?: string;
}

/** The prompt is the words, or else what is piped in. It is `undefined` if there are neither. */
export async function readPrompt(
  words: string[],
  tell: (text: string) => void,
  signal: AbortSignal,
): Promise<Prompt | undefined> {
  const isDash = words.length === 1 && words[0] === "-";
  const piped = isDash || !process.stdin.isTTY ? await readStdin(isDash, tell, signal) : "";
  const isPromptPiped = isDash || words.length === 0;
  const text = isPromptPiped ? piped : words.join(" ");
  if (words.length === 0 && !text.trim()) return undefined;
  if (!text.trim()) throw new Error(EMPTY_PROMPT);
  return isPromptPiped || !piped.trim() ? { text } : { text, piped };
}

/** Only input that has not begun is given up on: to cut off a slow producer would lose half of it. */
async function readStdin(isAskedFor: boolean, tell: (text: string) => void, signal: AbortSignal): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  let silence: NodeJS.Timeout | undefined;
  const reading = new Promise<string>((resolve, reject) => {
    silence = setTimeout(() => {
      if (isAskedFor || text) return tell("Waiting for the end of the input on stdin.");
      tell(
        `Nothing came on stdin in ${SILENCE_MS / 1000} s, so going on without it. To skip the wait, add < /dev/null.`,
      );
      resolve("");
    }, SILENCE_MS);
    process.stdin.on("error", reject).on("end", () => resolve(text + decoder.decode()));
    process.stdin.on("data", (chunk: Buffer) => {
      text += decoder.decode(chunk, { stream: true });
      if (chunk.includes(0))
        reject(new Error("The input on stdin is not UTF-8 text. Convert it, or name it as a file."));
      if (text.length > MAX_PIPED_CHARACTERS) {
        const limit = MAX_PIPED_CHARACTERS.toLocaleString("en");
        reject(new Error(`The input on stdin has more than ${limit} characters. Save it, and name the file instead.`));
      }
    });
  });
  return abortable(reading, signal).finally(() => {
    clearTimeout(silence);
    process.stdin.destroy();
  });
}

export function contentOf({ text, piped }: Prompt): acp.ContentBlock[] {
  const attached = piped === undefined ? [] : [{ type: "resource", resource: { uri: "stdin:", text: piped } } as const];
  return [{ type: "text", text }, ...attached];
}

export function readImages(files: string[]): acp.ContentBlock[] {
  let bytes = 0;
  return files.map((file) =>
    about(`--image ${file}`, () => {
      const type = IMAGE_TYPES.get(extname(file).toLowerCase());
      if (!type) throw new Error(`Its name must end in one of ${[...IMAGE_TYPES.keys()].join(", ")}.`);
      bytes += statSync(file).size;
      if (bytes > MAX_IMAGE_MIB * 2 ** 20) throw new Error(`The images are larger than ${MAX_IMAGE_MIB} MiB in all.`);
      return { type: "image", mimeType: `image/${type}`, data: readFileSync(file, "base64") };
    }),
  );
}

export function readSchema(file: string): AnswerFormat {
  return about(`--output-schema ${file}`, () => {
    const schema = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    if (!isRecord(schema)) throw new Error("It must hold a JSON Schema, which is an object.");
    return answerFormat(schema);
  });
}

/** The real path, as `process.cwd()` would give it there, so that both ways find the same sessions. */
export function findFolder(folder: string): string {
  return about(`--cd ${folder}`, () => {
    if (!statSync(folder).isDirectory()) throw new Error("It is not a folder.");
    return realpathSync(folder);
  });
}

function about<T>(flag: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new Error(`${flag}: ${isMissing ? "It does not exist." : messageOf(error)}`);
  }
}
