import { readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { parse } from "shell-quote";
import { bundleOptions } from "../esbuild-options.mjs";

const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
const { createProgram } = await loadProgram();

const PROGRAM = /^(.*\/)?(codex-bridge(@[^/]+|-(linux|darwin|win32)-\w+)?(\.exe)?|dist\/cli\.c?js)$/;
/** What may stand before the program's name. */
const LAUNCHER = /^(\w+=.*|env|npx|node|--yes|-y)$/s;
/** Such as `JOB` or `[JOB]`. Shell variables and `<editor>` are read as `…`. */
const PLACEHOLDER = /^([A-Z][A-Z_]*|\[.*\]|.*…)$/;

/** In shell text, every call of this program must parse, and every `npm run` must name a script. Nothing is run. */
export function checkCommandLines(text, isMention = false) {
  const lines = text
    .replaceAll("\\\n", "")
    .replace(/<[\w .-]+>/g, "…")
    .split("\n");
  for (const words of lines.flatMap(commandsIn)) {
    const [name = "", ...args] = words.slice(words.findIndex((word) => !LAUNCHER.test(word)));
    if (PROGRAM.test(name)) checkArguments(args, isMention);
    if (name === "npm" && args[0] === "run") checkScript(args.slice(1).find((word) => !word.startsWith("-")));
  }
}

/** A code span may name a command or a flag without the values that it needs. */
export function checkMention(text) {
  if (/\b(codex-bridge|npm run) /.test(text)) checkCommandLines(text, true);
}

function commandsIn(line) {
  const commands = [[]];
  for (const token of parse(line, () => "…")) {
    if (typeof token === "string" || token.op === "glob") commands.at(-1).push(token.pattern ?? token);
    // After a redirection comes a file's name, which is no command.
    else commands.push(/[<>]/.test(token.op) ? [token.op] : []);
  }
  return commands;
}

function checkScript(name) {
  if (name && !PLACEHOLDER.test(name) && !Object.hasOwn(scripts, name))
    throw new Error(`There is no script "${name}".`);
}

function checkArguments(args, isMention) {
  const program = createProgram();
  disarm(program);
  try {
    program.parse(args, { from: "user" });
  } catch (error) {
    const isIncomplete = /missing|help/i.test(error.code);
    const isAboutPlaceholder = args.some((word) => PLACEHOLDER.test(word) && error.message.includes(`'${word}'`));
    const isValueOrCommand = /invalidArgument|unknownCommand/.test(error.code);
    if (error.exitCode === 0 || (isMention && isIncomplete) || (isValueOrCommand && isAboutPlaceholder)) return;
    throw new Error(`codex-bridge ${args.join(" ")}: ${error.message.replaceAll("\n", " ")}`);
  }
}

/** Makes a command parse its arguments and do nothing with them. */
function disarm(command) {
  command.exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  command.removeAllListeners("option:extract-runtime");
  if (!command.parent || command.commands.length === 0) command.action(() => {});
  command.commands.forEach(disarm);
}

/** The package exports no parser, so it is built from the source. */
async function loadProgram() {
  const outfile = resolve(`.cache/docs-program-${process.pid}.mjs`);
  await build({ ...bundleOptions, entryPoints: ["src/cli/program.ts"], outfile });
  return import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
}
