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

function methodsOf(page) {
  return page.split(/^## /m).flatMap((table) => {
    const kind = /^(.*)s \(\d+\)/.exec(table)?.[1].toLowerCase();
    return [...table.matchAll(/^\| `([^`]+)`/gm)].map(([, method]) => ({ kind, method, label: `${method} (${kind})` }));
  });
}

function section(title, methods) {
  return [`${title}: ${methods.length}`, ...methods.map(({ label }) => `  ${label}`)].join("\n");
}
