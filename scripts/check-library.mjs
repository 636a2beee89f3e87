// Compiles the type tests, the examples and the docs' TypeScript against dist/types, and runs the docs' JavaScript.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const PAGES = ["docs/library.md", "docs/library-api.md", "docs/testing.md", "llms.txt"];
const FOLDER = ".cache/library-check";

/** What a snippet may use without introducing it. */
const CONTEXT = `declare const codex: import("codex-bridge").Codex;
declare const thread: import("codex-bridge").Thread;
declare const model: import("codex-bridge/testing").ScriptedModel;
declare const cwd: string;
declare const signal: AbortSignal;
`;

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
writeFileSync(`${FOLDER}/context.d.ts`, CONTEXT);

const programs = [];
for (const page of PAGES) {
  const text = readFileSync(page, "utf8");
  for (const { 1: language, 2: code, index } of text.matchAll(/^```(ts|js)\n(.*?)^```$/gms)) {
    const file = `${FOLDER}/${basename(page)}-line-${text.slice(0, index).split("\n").length}.m${language}`;
    writeFileSync(file, code);
    if (language === "js") programs.push(file);
  }
}

const compilerOptions = {
  strict: true,
  noEmit: true,
  checkJs: true,
  target: "es2022",
  module: "nodenext",
  lib: ["es2022"],
  types: ["node"],
};
const include = [".", "../../examples", "../../test/codex/public-types.ts"];
writeFileSync(`${FOLDER}/tsconfig.json`, JSON.stringify({ compilerOptions, include }));

execFileSync("node_modules/.bin/tsc", ["--project", FOLDER], { stdio: "inherit" });
for (const program of programs) execFileSync(process.execPath, [program], { stdio: "inherit" });
