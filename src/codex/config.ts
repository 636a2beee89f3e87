import { isRecord } from "../base/json.js";

/** Merges Codex configuration as Codex layers it: tables merge, and any other value replaces. */
export function mergeConfig<Config extends Record<string, unknown>>(
  ...layers: Array<Config | null | undefined>
): Config {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = merged.get(key);
    merged.set(key, isRecord(earlier) && isRecord(value) ? mergeConfig(earlier, value) : value);
  }
  return Object.fromEntries(merged) as Config;
}

/** Codex reads the key `a.b` of a thread's configuration as the key `b` of the table `a`. */
export function expandDottedKeys(config: Record<string, unknown> | null | undefined): Record<string, unknown> {
  const nest = (key: string, value: unknown) => key.split(".").reduceRight((inner, part) => ({ [part]: inner }), value);
  return mergeConfig(
    ...Object.entries(config ?? {})
      .map(([key, value]) => nest(key, value))
      .filter(isRecord),
  );
}

/** Keeps the settings whose path of keys passes the test, and the tables that then still hold any. */
export function filterConfig(
  config: Record<string, unknown>,
  keeps: (path: string[]) => boolean,
  parents: string[] = [],
): Record<string, unknown> {
  const entries = Object.entries(config).flatMap(([key, value]) => {
    if (!isRecord(value)) return keeps([...parents, key]) ? [[key, value]] : [];
    const table = filterConfig(value, keeps, [...parents, key]);
    return Object.keys(table).length > 0 ? [[key, table]] : [];
  });
  return Object.fromEntries(entries);
}

export function valueAt(config: unknown, path: string[]): unknown {
  return path.reduce((table, key) => (isRecord(table) && Object.hasOwn(table, key) ? table[key] : undefined), config);
}
