import { readFile } from "node:fs/promises";
import { relative } from "node:path";

const DEFINITION = /^((?:export )?const z\w+) = ([\s\S]*?);$/gm;
const AGENT_SOURCE = /^src[\\/](acp|session|undo)[\\/]/;
const ON_FIRST_USE = `function onFirstUse(build) {
  let schema;
  const built = () => (schema ??= build());
  return new Proxy({}, { get: (_, key) => built()[key], has: (_, key) => key in built() });
}`;

/** Gives nothing for a source that defines no schema. */
function withLazySchemas(source) {
  const changed = source.replace(DEFINITION, "$1 = /* @__PURE__ */ onFirstUse(() => $2);");
  return changed === source ? undefined : `${changed}\n${ON_FIRST_USE}`;
}

/** Without this, the agent needs nearly half as much CPU time again to start, and over a quarter more memory. */
export const leanSchemas = {
  name: "lean-schemas",
  setup(build) {
    // The SDK builds some 600 schemas as it loads, and a connection uses a few dozen.
    build.onLoad({ filter: /@agentclientprotocol.*(zod|guards)\.gen\.js$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      const contents = withLazySchemas(source);
      if (!contents) throw new Error(`${path} no longer defines its schemas as this plugin expects.`);
      return { contents };
    });
    // The agent's own are named in the same way. Most are for files and forms that few sessions meet.
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      if (!AGENT_SOURCE.test(relative(".", path))) return undefined;
      const contents = withLazySchemas(await readFile(path, "utf8"));
      return contents && { contents, loader: "ts" };
    });
    // Translations of its error messages are more than half of zod.
    build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};
