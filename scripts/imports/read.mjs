import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { parseSync, Visitor } from "rolldown/utils";

const IMPORTING = [
  "ImportDeclaration",
  "ImportExpression",
  "ExportNamedDeclaration",
  "ExportAllDeclaration",
  "TSImportType",
];

/**
 * Every import, re-export, `import()` call and `import()` type beneath a folder. `from` and `to` are relative to that
 * folder. An import of a package has no `to`.
 */
export function readImports(root) {
  const files = readdirSync(root, { recursive: true }).map((path) => path.replaceAll(sep, "/"));
  return files
    .filter((path) => path.endsWith(".ts") && !path.includes("/generated/"))
    .sort()
    .flatMap((from) => importsOf(root, from));
}

function importsOf(root, from) {
  const path = join(root, from);
  const text = readFileSync(path, "utf8");
  const { program, errors } = parseSync(path, text);
  if (errors.length > 0) throw new Error(`${path}: ${errors[0].message}`);
  const found = [];
  const add = (node) => {
    const specifier = node.source?.value;
    if (!specifier) return;
    const to = specifier.startsWith(".") ? posix.join(from, "..", specifier).replace(/\.js$/, ".ts") : undefined;
    const isType = node.type === "TSImportType" || (node.importKind ?? node.exportKind) === "type";
    found.push({ from, to, specifier, isType, place: `${path}:${text.slice(0, node.start).split("\n").length}` });
  };
  new Visitor(Object.fromEntries(IMPORTING.map((type) => [type, add]))).visit(program);
  return found;
}
