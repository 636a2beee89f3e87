/** The folders of src/, from the top down. A folder may import only from rows below its own. */
const LAYERS = [
  ["cli"],
  ["acp", "editor", "delegate", "library", "testing"],
  ["session", "acp-client"],
  ["undo"],
  ["codex", "workspace", "storage"],
  ["rpc"],
  ["base"],
];

/** These are published by themselves, and need less than their row would allow. */
const ONLY = {
  testing: ["codex", "base"],
  library: ["undo", "codex", "workspace", "storage", "rpc", "base"],
};

const ACP_SDK = /^@agentclientprotocol\/sdk(\/|$)/;
const OWN_PACKAGE = /^codex-bridge(\/|$)/;

export function layerViolations(imports) {
  return imports.flatMap((entry) => {
    const reason = violation(entry);
    return reason ? [`${entry.place} imports ${entry.specifier}, but ${reason}.`] : [];
  });
}

function violation({ from, to, specifier, isType }) {
  const [own] = from.split("/");
  const row = LAYERS.findIndex((folders) => folders.includes(own));
  if (row === -1) return `${own} is in no layer. Add it to scripts/imports/layers.mjs`;
  if (own === "session" && ACP_SDK.test(specifier) && !isType) return "session/ may use only `import type` on the SDK";
  if (OWN_PACKAGE.test(specifier)) return "the package's own files are imported by their relative paths";
  const allowed = ONLY[own] ?? LAYERS.slice(row + 1).flat();
  if (to === undefined || [own, ...allowed].includes(to.split("/")[0])) return undefined;
  return `${own}/ may import ${allowed.length > 0 ? `only ${allowed.join("/, ")}/` : "no other folder"}`;
}
