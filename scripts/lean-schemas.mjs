import { readFile } from "node:fs/promises";

const DEFINITION = /^((?:export )?const z\w+) = ([\s\S]*?);$/gm;
const ON_FIRST_USE = `function onFirstUse(build) {
  let schema;
  const built = () => (schema ??= build());
  return new Proxy({}, { get: (_, key) => built()[key], has: (_, key) => key in built() });
}`;

/** Without this, the agent needs nearly half as much CPU time again to start, and over a quarter more memory. */
export const leanSchemas = {
  name: "lean-schemas",
  setup(build) {
    // The SDK builds some 600 schemas as it loads, and a connection uses a few dozen.
    build.onLoad({ filter: /@agentclientprotocol.*(zod|guards)\.gen\.js$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      const contents = source.replace(DEFINITION, "$1 = /* @__PURE__ */ onFirstUse(() => $2);");
      if (contents === source) throw new Error(`${path} no longer defines its schemas as this plugin expects.`);
      return { contents: `${contents}\n${ON_FIRST_USE}` };
    });
    // Translations of its error messages are more than half of zod.
    build.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};
