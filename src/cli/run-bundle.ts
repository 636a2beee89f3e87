import { Script } from "node:vm";
import { codexHome } from "../codex/home.js";
import { CodeCache } from "../storage/code-cache.js";
import type { Extracted, Handover } from "./agent/handover.js";
import { isPlainAgent, startCodexAhead } from "./agent/head-start.js";

export type BundleName = "agent" | "program";

export interface Bundle {
  /** The build leaves only ASCII in it, which is quicker to copy than to decode. */
  source: Buffer;
  filename: string;
  require: NodeJS.Require;
  /** What the build has compiled, where it knows which Node will run. It serves until the user's cache holds more. */
  compiled?: Buffer;
}

/** Set by the build. */
declare const BUNDLE_HASHES: Record<BundleName, string>;

/** Less is not worth a write. */
const MIN_GROWTH_BYTES = 8 * 1024;

/** Runs the bundle that the arguments need, as `require` would, but with V8's code cache. */
export function runBundle(open: (name: BundleName) => Bundle, extracted?: Extracted): void {
  const argv = process.argv.slice(2);
  const codex = startCodexAhead(argv);
  const name = isPlainAgent(argv.filter((argument) => argument !== "--shared")) ? "agent" : "program";
  const bundle = open(name);
  const { script, saveCodeCache } = compile(bundle, cacheFor(name));
  const program = { exports: {} as { main(handover: Handover): void } };
  script.runInThisContext()(program, bundle.require, bundle.filename);
  program.exports.main({ saveCodeCache, codex, extracted });
}

function cacheFor(name: BundleName): CodeCache | undefined {
  try {
    return new CodeCache(codexHome(), BUNDLE_HASHES[name]);
  } catch {
    // A container's user may have no home folder, which not every command needs.
    return undefined;
  }
}

function compile({ source, filename, compiled }: Bundle, cache?: CodeCache): { script: Script; saveCodeCache(): void } {
  const cachedData = cache?.read() ?? compiled;
  const script = new Script(source.toString("latin1"), { filename, cachedData });
  const cachedBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  // The cache grows by what each start has run until then, such as ACP v2, or the replay that an editor opens with.
  const saveCodeCache = () => {
    const code = script.createCachedData();
    if (code.length > cachedBytes + MIN_GROWTH_BYTES && cache?.prepare()) cache.write(code);
  };
  return { script, saveCodeCache };
}
