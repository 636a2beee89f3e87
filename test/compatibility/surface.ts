import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { METHOD_CLASSES, ROLLBACK } from "../../src/acp/extensions/methods.js";
import { createProgram } from "../../src/cli/program.js";
import { EDITORS } from "../../src/cli/setup/snippets.js";
import { exportedNames, membersOf } from "./declarations.js";
import { signaturesOf } from "./signatures.js";

/** One line for each thing that users may rely on. */
export async function publicSurface(declarations) {
  return [
    ...(await exportLines(declarations)),
    ...commandLines(),
    ...variableLines(),
    ...methodLines(),
    ...pluginLines(),
  ];
}

export function publicSignatures(declarations) {
  return entries(declarations).flatMap(({ file }) => signaturesOf(file));
}

export function sourcesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => readFileSync(join(folder, file), "utf8"));
}

export function allCommands(command = createProgram(), path = command.name()) {
  return [{ path, command }, ...command.commands.flatMap((child) => allCommands(child, `${path} ${child.name()}`))];
}

function entries(declarations) {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  return Object.entries(exports).flatMap(([subpath, { require: { types } = {}, default: bundle }]) =>
    types
      ? { entry: `codex-bridge${subpath.slice(1)}`, bundle, file: types.replace("./dist/types", declarations) }
      : [],
  );
}

async function exportLines(declarations) {
  const lines = [];
  for (const { entry, bundle, file } of entries(declarations)) {
    const values = Object.keys(await import(pathToFileURL(resolve(bundle)).href));
    // A value is a promise of both kinds, so turning one into a type is a removal.
    lines.push(...values.map((name) => `value ${entry} ${name}`));
    for (const name of exportedNames(file)) {
      lines.push(`export ${entry} ${name}`, ...membersOf(file, name).map((key) => `export ${entry} ${name}.${key}`));
    }
  }
  return lines;
}

function commandLines() {
  const choices = (subject, { argChoices = [] }) => argChoices.map((choice) => `${subject} ${choice}`);
  const lines = allCommands().flatMap(({ path, command }) => [
    `command ${path}`,
    ...command.registeredArguments.flatMap((argument) => choices(`command ${path}`, argument)),
    ...command.options.flatMap((option) =>
      [option.short, option.long].filter(Boolean).flatMap((flag) => {
        const subject = `flag ${path} ${flag}`;
        return [option.required ? `${subject} <value>` : subject, ...choices(subject, option)];
      }),
    ),
  ]);
  return [...lines, ...EDITORS.map((editor) => `command codex-bridge config ${editor}`)];
}

function variableLines() {
  const help = [];
  createProgram()
    .configureOutput({ writeOut: (text) => help.push(text) })
    .outputHelp();
  return help
    .join("")
    .match(/\b[A-Z]+_[A-Z_]+\b/g)
    .map((name) => `variable ${name}`);
}

function pluginLines() {
  const keysOf = (module, table) => {
    const source = readFileSync(`editors/nvim/lua/codex-bridge/${module}.lua`, "utf8");
    const [body] = new RegExp(`^local ${table} = \\{$[^]*?^\\}`, "m").exec(source);
    return [...body.matchAll(/^ {2}(?:\[")?([\w-]+)(?:"\])? =/gm)].map(([, key]) => key);
  };
  return [
    ...keysOf("commands", "COMMANDS").map((name) => `neovim :Codex ${name}`),
    ...keysOf("config", "TYPES").map((name) => `neovim setup ${name}`),
    ...readdirSync("plugin/skills").map((name) => `skill $delegate:${name}`),
  ];
}

function methodLines() {
  const source = sourcesIn("src/acp").join("\n");
  const named = (pattern) => [...source.matchAll(pattern)].map(([, method]) => `method ${method}`);
  const passed = Object.entries({ ...METHOD_CLASSES, session: [...METHOD_CLASSES.session, ROLLBACK] })
    .filter(([kind]) => kind !== "lifecycle")
    .flatMap(([kind, methods]) => methods.map((method) => `_codex/request ${kind} ${method}`));
  return [
    ...named(/\.(?:onRequest|onNotification)\(\s*"([^"]+)"/g),
    ...named(/\.(?:request|notify)\(\s*"(_[^"]+)"/g),
    ...passed,
  ];
}
