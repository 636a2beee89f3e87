const notice = (version) => `Generated from Codex ${version} by \`npm run generate\`. Do not edit.`;

export function renderTypes({ version, types, requests, serverRequests }) {
  const table = (name, members) => {
    const rows = members.map((m) => `  "${m.method}": { params: ${m.params}; result: ${m.response} };`);
    return `export interface ${name} {\n${rows.join("\n")}\n}`;
  };
  const parts = [
    `// ${notice(version)}`,
    ...types.values(),
    table("ClientRequests", requests),
    table("ServerRequests", serverRequests),
  ];
  return `${parts.join("\n\n")}\n`;
}

/** The methods whose params the client takes as options, and checks by name. */
const CHECKED_METHODS = ["thread/start", "thread/resume", "thread/fork", "thread/settings/update", "turn/start"];

function fieldNames(declaration) {
  const fields = declaration.replace(/\/\*.*?\*\//gs, "").replace(/^[^{]*\{|\}[^}]*$/g, "");
  return [...fields.replace(/\{[^{}]*\}/g, "").matchAll(/(\w+)\??:/g)].map(([, name]) => name);
}

export function renderMethods({ version, requests, types }) {
  const namesOf = (checked) => fieldNames(types.get(requests.find(({ method }) => method === checked).params));
  const paramNames = CHECKED_METHODS.map((method) => `  "${method}": ${JSON.stringify(namesOf(method))},\n`);
  const list = (name, members) =>
    `export const ${name} = [\n${members.map(({ method }) => `  "${method}",\n`).join("")}] as const;\n`;
  const stable = requests.filter(({ experimental }) => !experimental);
  const experimental = requests.filter(({ experimental }) => experimental);
  return [
    `// ${notice(version)}\n`,
    `export const PINNED_CODEX_VERSION = "${version}";\n`,
    list("STABLE_METHODS", stable),
    list("EXPERIMENTAL_METHODS", experimental),
    `export const PARAM_NAMES = {\n${paramNames.join("")}};\n`,
  ].join("\n");
}

export function renderCoverage({ version, requests, serverRequests, notifications }) {
  const section = (title, members) => {
    const type = (name) => (name && name !== "undefined" ? `\`${name.split(" ")[0]}\`` : "");
    const rows = members.map(
      (m) => `| \`${m.method}\` | ${type(m.params)} | ${type(m.response)} | ${m.experimental ? "yes" : ""} |`,
    );
    return `## ${title} (${members.length})\n\n| Method | Params | Result | Experimental |\n|---|---|---|---|\n${rows.join("\n")}\n`;
  };
  return [
    `# Protocol coverage\n\n${notice(version)}\n\nEvery method below is typed. Experimental requests need \`connect({ experimental: true })\`. Experimental fields need no option.\nThe types are those of \`codex app-server generate-ts\`, with 64-bit integers as \`number\` and some fields corrected to optional. A test compiles frames from the real Codex against them; methods that need an account or a network are not among those frames.\n`,
    section("Requests", requests),
    section("Server requests", serverRequests),
    section("Notifications", notifications),
  ].join("\n");
}
