import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseAst } from "rolldown/parseAst";

/** One line for each signature that can be reached from an entry's declarations, even through a type without an export. */
export function signaturesOf(entryFile) {
  const modules = new Map();
  const seen = new Set();
  const lines = [];

  function visit(file, name) {
    // Codex's own types change with Codex, and update-codex reports that.
    if (file.includes("generated") || seen.has(`${file} ${name}`)) return;
    seen.add(`${file} ${name}`);
    const { text, declarations, sources } = moduleAt(file);
    if (sources.has(name)) return visit(...sources.get(name));
    for (const declaration of declarations.get(name) ?? []) {
      lines.push(...describe(declaration, name, text));
      for (const used of namesIn(declaration)) visit(file, used);
    }
  }

  function moduleAt(file) {
    if (!modules.has(file)) modules.set(file, readModule(file));
    return modules.get(file);
  }

  for (const name of moduleAt(entryFile).exported) visit(entryFile, name);
  return [...new Set(lines)];
}

function readModule(file) {
  const text = readFileSync(file, "utf8");
  const module = { text, declarations: new Map(), sources: new Map(), exported: [] };
  for (const statement of parseAst(text, { lang: "dts" }).body) {
    const from = statement.source?.value;
    for (const { type, local, imported, exported } of statement.specifiers ?? []) {
      const name = (exported ?? local).name;
      if (type === "ExportSpecifier") module.exported.push(name);
      if (from?.startsWith(".")) module.sources.set(name, [declarationFile(file, from), (imported ?? local).name]);
    }
    const declared = statement.declaration ?? statement;
    for (const node of declared.declarations ?? [declared]) {
      const name = node.id?.name;
      if (!name) continue;
      module.declarations.set(name, [...(module.declarations.get(name) ?? []), node]);
      if (statement.declaration) module.exported.push(name);
    }
  }
  return module;
}

function declarationFile(importer, specifier) {
  return join(dirname(importer), specifier.replace(/\.js$/, ".d.ts"));
}

/** Each member, base and alternative has a line of its own, so that a new one changes no other line. */
function describe(node, name, text) {
  const source = (part) =>
    withoutParameterNames(part, text)
      .replace(/\/\*[\s\S]*?\*\//g, "")
      .replace(/\s+/g, " ")
      .replace(/;$/, "");
  const subject = name + (node.typeParameters ? source(node.typeParameters) : "");
  if (node.type === "TSTypeAliasDeclaration") {
    const type = node.typeAnnotation;
    return (type.type === "TSUnionType" ? type.types : [type]).map((part) => `${subject} = ${source(part)}`);
  }
  if (!node.body) return [source(node).replace(/^declare /, "")];
  const bases = [node.superClass ?? node.extends ?? [], node.implements ?? []].flat();
  const members = node.body.body.filter(isPublic).map((member) => `${name} { ${source(member)} }`);
  return [
    ...(node.typeParameters ? [subject] : []),
    ...bases.map((base) => `${name} extends ${source(base)}`),
    ...members,
  ];
}

/** No caller depends on them. */
function withoutParameterNames(node, text) {
  let [result, position] = ["", node.start];
  for (const { type, optional, start, typeAnnotation } of parametersIn(node).sort((a, b) => a.start - b.start)) {
    result += `${text.slice(position, start)}${type === "RestElement" ? "..." : ""}_${optional ? "?" : ""}`;
    position = typeAnnotation.start;
  }
  return result + text.slice(position, node.end);
}

function parametersIn(node) {
  if (typeof node !== "object" || node === null) return [];
  const own = (node.params ?? []).filter(
    ({ type, name }) => /^(Identifier|RestElement|\w+Pattern)$/.test(type) && name !== "this",
  );
  return [...own.filter(({ typeAnnotation }) => typeAnnotation), ...Object.values(node).flatMap(parametersIn)];
}

function isPublic({ key, accessibility }) {
  return key?.type !== "PrivateIdentifier" && accessibility !== "private";
}

function namesIn(node) {
  if (typeof node !== "object" || node === null) return [];
  const named = node.typeName ?? node.exprName ?? node.superClass ?? node.expression;
  return [...(named?.name ? [named.name] : []), ...Object.values(node).flatMap(namesIn)];
}
