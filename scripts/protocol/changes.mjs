/** Compares two versions of the coverage page. `classOf` says whether the agent knows who may call a request. */
export function describeChanges(pageBefore, pageAfter, classOf) {
  const [before, after] = [methodsOf(pageBefore), methodsOf(pageAfter)];
  const onlyIn = (these, those) => these.filter(({ label }) => !those.some((other) => other.label === label));
  const unclassified = after.filter(({ kind, method }) => kind === "request" && !classOf(method));
  return [
    section("Added", onlyIn(after, before)),
    section("Removed", onlyIn(before, after)),
    section("Unclassified, so refused by _codex/request", unclassified),
  ].join("\n\n");
}

/** Compares two versions of the generated types. Users see them as `Protocol`, and a method can change only in these. */
export function describeTypeChanges(sourceBefore, sourceAfter) {
  const after = typesOf(sourceAfter);
  const changed = [...typesOf(sourceBefore)].filter(([name, definition]) => after.get(name) !== definition);
  return section(
    "Changed types",
    changed.map(([name]) => ({ label: after.has(name) ? name : `${name} (removed)` })),
  );
}

/** Codex's platforms that are not in the lock file. npm silently leaves out one that the registry lacks. */
export function missingPlatforms({ packages }) {
  const platforms = Object.keys(packages["node_modules/@openai/codex"].optionalDependencies);
  return platforms.filter((name) => !packages[`node_modules/${name}`]?.integrity);
}

function typesOf(source) {
  const code = source.replace(/\/\*\*[\s\S]*?\*\//g, "").replace(/\s+/g, " ");
  const definitions = code.split("export type ").slice(1);
  return new Map(definitions.map((definition) => [/^\w+/.exec(definition)[0], definition.trim()]));
}

function methodsOf(page) {
  return page.split(/^## /m).flatMap((table) => {
    const kind = /^(.*)s \(\d+\)/.exec(table)?.[1].toLowerCase();
    return [...table.matchAll(/^\| `([^`]+)`/gm)].map(([, method]) => ({ kind, method, label: `${method} (${kind})` }));
  });
}

function section(title, methods) {
  return [`${title}: ${methods.length}`, ...methods.map(({ label }) => `  ${label}`)].join("\n");
}
