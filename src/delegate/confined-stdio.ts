// Without network access, Codex's sandbox denies the socket calls that Node's stdio streams need, and Node puts dummies
// in their place. With it, they have made the descriptors non-blocking, on which plain reads and writes fail.
import { createReadStream, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import type { Readable } from "node:stream";

export function confinedInput(): Readable {
  return process.stdin instanceof Socket ? process.stdin : createReadStream("", { fd: 0 });
}

export async function writeConfinedOutput(text: string): Promise<void> {
  if (process.stdout instanceof Socket)
    await new Promise((resolve) => process.stdout.on("error", resolve).write(text, resolve));
  else writeFileSync(1, text);
}
