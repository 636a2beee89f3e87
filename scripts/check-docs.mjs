// Checks the snippets, links and quoted messages of every page, or of those named.
// It needs dist/ with its types, nvim for Lua, and actionlint for YAML.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { parse as parseToml } from "smol-toml";
import { checkCommandLines, checkMention } from "./docs/command-lines.mjs";
import { checkLink } from "./docs/links.mjs";
import { checkMessage } from "./docs/messages.mjs";
import { readPage } from "./docs/page.mjs";
import { checkPrograms } from "./docs/programs.mjs";

const PROGRAM_LANGUAGES = ["ts", "js"];
const unchecked = () => {};

/** By a block's language. Each throws what is wrong. An unknown language is an error, so that none slips past. */
const BLOCK_CHECKS = {
  json: (code) => JSON.parse(code),
  jsonl: (code) => code.split("\n").map((line) => line && JSON.parse(line)),
  toml: (code) => parseToml(code),
  lua: (input) => execFileSync("nvim", ["--clean", "-l", "scripts/docs/compile.lua"], { input, stdio: "pipe" }),
  yaml: checkWorkflow,
  sh: checkCommandLines,
  console: (code) => checkCommandLines([...code.matchAll(/^\$ (.*)/gm)].map(([, line]) => line).join("\n")),
  ...Object.fromEntries(["", "text", "diff", "mermaid", "vim", "elisp", "powershell"].map((name) => [name, unchecked])),
};

const named = process.argv.slice(2);
const pages = (named.length > 0 ? named : allPages()).map(readPage);
const problems = [];

for (const { path, blocks, spans, links, messages } of pages) {
  const attempt = (line, check) => {
    try {
      check();
    } catch (error) {
      problems.push(`${path}:${line}: ${error.message}`);
    }
  };
  for (const block of blocks) attempt(block.line, () => checkBlock(block));
  for (const { line, code } of spans) attempt(line, () => checkMention(code));
  for (const { line, href } of links) attempt(line, () => checkLink(path, href));
  for (const { line, text } of messages) attempt(line, () => checkMessage(text));
}

const programs = pages.flatMap(({ path, blocks }) =>
  blocks.filter(({ language }) => PROGRAM_LANGUAGES.includes(language)).map((block) => ({ path, ...block })),
);
problems.push(...checkPrograms(programs));

const counts = ["blocks", "links", "messages"].map((kind) => `${pages.flatMap((page) => page[kind]).length} ${kind}`);
console.log(problems.join("\n") || `${pages.length} pages, ${counts.join(", ")}: no problem.`);
process.exitCode = problems.length > 0 ? 1 : 0;

function allPages() {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md", "llms.txt", ":!test"];
  return execFileSync("git", args, { encoding: "utf8" }).split("\0").filter(existsSync);
}

function checkWorkflow(input) {
  const { status, stdout, error } = spawnSync("actionlint", ["-oneline", "-"], { input, encoding: "utf8" });
  if (status !== 0) throw error ?? new Error(stdout.trim());
}

function checkBlock({ language, code }) {
  if (PROGRAM_LANGUAGES.includes(language)) return;
  const known = [...PROGRAM_LANGUAGES, ...Object.keys(BLOCK_CHECKS)];
  if (!known.includes(language))
    throw new Error(`Write one of these for "${language}": ${known.filter(Boolean).join(", ")}`);
  BLOCK_CHECKS[language](code);
}
