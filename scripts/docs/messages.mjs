import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const SOURCES = ["src", "editors/nvim/lua", "scripts/prepare.mjs", ":!src/codex/generated", ":!src/testing"];
const COMMENT = /^\s*(\/\/|\/?\*|--)/;

const lines = execFileSync("git", ["ls-files", "-z", ...SOURCES], { encoding: "utf8" })
  .split("\0")
  .filter(existsSync)
  .flatMap((file) => readFileSync(file, "utf8").split("\n"))
  .filter((line) => !COMMENT.test(line));

/** A quoted message must stand on one line of the product's code. `…` is for a part that varies. */
export function checkMessage(message) {
  const parts = message.split("…").map((part) => part.trim().replace(/[^\w\s]/g, "\\$&"));
  const pattern = new RegExp(parts.join(".*"));
  if (!lines.some((line) => pattern.test(line))) throw new Error(`No source file has the message "${message}".`);
}
