/**
 * The cycles among the entries of any one folder, where a subfolder counts as one entry. Every cycle of files shows
 * up as one of these, in the deepest folder that holds all of it.
 */
export function cycles(imports) {
  const arrows = new Map();
  for (const entry of imports.filter(({ to }) => to !== undefined)) {
    const [from, to] = siblings(entry.from, entry.to);
    if (!arrows.has(from)) arrows.set(from, new Map());
    arrows.get(from).set(to, entry);
  }

  const found = [];
  const finished = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) found.push([...trail.slice(trail.indexOf(node)), node]);
    else if (!finished.has(node)) {
      for (const next of arrows.get(node)?.keys() ?? []) visit(next, [...trail, node]);
      finished.add(node);
    }
  };
  for (const node of arrows.keys()) visit(node, []);

  return found.map((cycle) => {
    const steps = cycle.slice(1).map((to, index) => arrows.get(cycle[index]).get(to));
    const lines = steps.map(({ place, specifier }) => `  ${place} imports ${specifier}`);
    return [`Import cycle: ${cycle.join(" → ")}`, ...lines].join("\n");
  });
}

/** For `a/b/c.ts` and `a/d.ts`: `a/b/` and `a/d.ts`. */
function siblings(...paths) {
  const [from, to] = paths.map((path) => path.split(/(?<=\/)/));
  const fork = from.findIndex((part, index) => part !== to[index]);
  return fork === -1 ? paths : [from, to].map((parts) => parts.slice(0, fork + 1).join(""));
}
