import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { METHOD_CLASSES, ROLLBACK } from "../../src/acp/extensions/methods.js";
import { EDITORS } from "../../src/cli/editor-snippets.js";
import { createProgram } from "../../src/cli/program.js";

/** One line for each thing that users may rely on. */
export async function publicSurface() {
  return [...(await exportLines()), ...commandLines(), ...methodLines()];
}

export function sourcesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => readFileSync(join(folder, file), "utf8"));
}

export function allCommands(command = createProgram(), path = command.name()) {
  return [{ path, command }, ...command.commands.flatMap((child) => allCommands(child, `${path} ${child.name()}`))];
}

async function exportLines() {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const lines = [];
  for (const [subpath, { types, default: bundle }] of Object.entries(exports)) {
    if (!types) continue;
    const entry = `codex-bridge${subpath.slice(1)}`;
    const values = Object.keys(await import(pathToFileURL(resolve(bundle)).href));
    const source = readFileSync(types.replace("./dist/types", "src").replace(".d.ts", ".ts"), "utf8");
    // A value is a promise of both kinds, so turning one into a type is a removal.
    lines.push(...values.map((name) => `value ${entry} ${name}`));
    lines.push(...exportedNames(source).map((name) => `export ${entry} ${name}`));
  }
  return lines;
}

/** An entry names each export, so that nothing becomes public by accident. */
function exportedNames(source) {
  return [...source.matchAll(/^export [^;]*/gm)].flatMap(([statement]) => {
    const list = /^export (?:type )?\{([^}]*)\}/.exec(statement)?.[1];
    if (list) return [...list.matchAll(/(\w+)\s*(?:,|$)/g)].map(([, name]) => name);
    const name = /^export (?:type \* as|\* as|type|interface|class|const|(?:async )?function) (\w+)/.exec(
      statement,
    )?.[1];
    if (!name) throw new Error(`Name what this exports: ${statement}`);
    return [name];
  });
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
