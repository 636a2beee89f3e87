const ESCAPED_BACKSLASH_OR_SURROGATE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

/** JSON in which lone surrogates are U+FFFD. Codex drops a frame that holds one, without any reply. */
export function encodeJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  // JSON.stringify escapes a surrogate only when it is alone.
  return json.replace(ESCAPED_BACKSLASH_OR_SURROGATE, (found) => (found.length === 2 ? found : "\ufffd"));
}

/** Whether arrays and objects nest deeper than the limit. Parsing such text first could take gigabytes. */
export function nestsDeeperThan(json: string, maxDepth: number): boolean {
  let depth = 0;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') index = closingQuote(json, index);
    else if (character === "]" || character === "}") depth--;
    else if ((character === "[" || character === "{") && ++depth > maxDepth) return true;
  }
  return false;
}

function closingQuote(json: string, opening: number): number {
  for (let index = json.indexOf('"', opening + 1); index !== -1; index = json.indexOf('"', index + 1)) {
    let backslashes = 0;
    while (json[index - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return index;
  }
  return json.length;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
