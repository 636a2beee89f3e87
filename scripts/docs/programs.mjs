import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const RUN_TIMEOUT_MS = 60_000;

/** What a TypeScript block may use without introducing it. */
const CONTEXT = `declare const codex: import("codex-bridge").Codex;
declare const thread: import("codex-bridge").Thread;
declare const model: import("codex-bridge/testing").ScriptedModel;
declare const cwd: string;
declare const signal: AbortSignal;
`;

const compilerOptions = {
  strict: true,
  noEmit: true,
  checkJs: true,
  target: "es2022",
  module: "nodenext",
  lib: ["es2022"],
  types: ["node"],
};

/** Compiles the blocks, the examples and the type tests against dist/types, then runs the JavaScript blocks. */
export function checkPrograms(blocks) {
  // Inside the package, where its own name resolves.
  mkdirSync("build", { recursive: true });
  const folder = mkdtempSync("build/docs-");
  try {
    const programs = blocks.map((block, index) => ({ ...block, file: `${folder}/${index}.m${block.language}` }));
    // The padding makes the compiler's line numbers the page's.
    for (const { file, line, code } of programs) writeFileSync(file, "\n".repeat(line) + code);
    const errors = compile(folder, programs);
    return errors.length > 0 ? errors : programs.filter(({ language }) => language === "js").flatMap(run);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function compile(folder, programs) {
  const include = [".", "../../examples", "../../test/compatibility/fixtures", "../../test/codex/public-types.ts"];
  writeFileSync(`${folder}/context.d.ts`, CONTEXT);
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify({ compilerOptions, include }));
  const { status, output } = node(["node_modules/typescript/bin/tsc", "--project", folder]);
  if (status === 0) return [];
  const onPage = (_, index, line) => `${programs[index].path}:${line}`;
  return [output.replace(new RegExp(`^.*${basename(folder)}/(\\d+)\\.m[tj]s\\((\\d+),\\d+\\)`, "gm"), onPage)];
}

function run({ path, line, file }) {
  // Codex refuses a CODEX_HOME that does not exist, so a block that brings no test profile cannot reach an account.
  const { status, output } = node([file], { ...process.env, CODEX_HOME: `${file}.absent` });
  return status === 0 ? [] : [`${path}:${line}: It failed. A block that is only to compile is marked ts.\n${output}`];
}

function node(args, env) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    env,
    encoding: "utf8",
    timeout: RUN_TIMEOUT_MS,
  });
  return { status, output: (stdout + stderr).trim() };
}
