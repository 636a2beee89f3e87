import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Returns the folder. `npm test` does not build dist/types, which may be stale. */
export function emitDeclarations() {
  const folder = "build/declarations";
  const options = ["--noEmit", "false", "--emitDeclarationOnly", "--outDir", folder];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...options], { encoding: "utf8" });
  return folder;
}

/** An entry names each export, so that nothing becomes public by accident. */
export function exportedNames(file) {
  return [...readFileSync(file, "utf8").matchAll(/^export (?:declare )?([^;]*)/gm)].flatMap(([, statement]) => {
    const list = /^(?:type )?\{([^}]*)\}/.exec(statement)?.[1];
    if (list !== undefined) return [...list.matchAll(/(\w+)\s*(?:,|$)/g)].map(([, name]) => name);
    const name = /^(?:type \* as|\* as|type|interface|class|const|function) (\w+)/.exec(statement)?.[1];
    if (!name) throw new Error(`Name what this exports: ${statement}`);
    return [name];
  });
}

/** The public members of a class or an interface, with those that it inherits. It relies on the compiler's layout. */
export function membersOf(file, name) {
  const text = readFileSync(file, "utf8");
  const from = new RegExp(`^(?:import|export) [^;]*[{,] (?:type )?${name}(?:,| \\})[^;]*from "(\\..*)\\.js"`, "m").exec(
    text,
  );
  if (from) return from[1].includes("generated") ? [] : membersOf(join(dirname(file), `${from[1]}.d.ts`), name);
  const declaration = new RegExp(`^(?:export )?(?:declare )?(?:class|interface) ${name}\\b(.*)\\{$([^]*?)^\\}`, "m");
  const [, heading = "", body = ""] = declaration.exec(text) ?? [];
  const bases = [...heading.replace(/<.*?>/g, "").matchAll(/(?:extends|,) (\w+)/g)].map(([, base]) => base);
  const own = [...body.matchAll(/^ {4}(?:(?:static|readonly|get|set) )*(?!constructor)(\w+)\??[:(<]/gm)];
  // Such as `engine.inline.ask`, whose interface is reached without being exported.
  const nested = [...body.matchAll(/^ {4}readonly (\w+): ([A-Z]\w+);/gm)].flatMap(([, key, type]) =>
    membersOf(file, type).map((member) => `${key}.${member}`),
  );
  return [...own.map(([, key]) => key), ...nested, ...bases.flatMap((base) => membersOf(file, base))];
}
