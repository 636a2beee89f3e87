import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { createSite } from "../../delegate/support/installed.js";
import { anthropic } from "./anthropic.js";
import { google } from "./google.js";
import { startProvider } from "./provider.js";

const PROGRAM_FOLDERS = [resolve(".cache/delegates/node_modules/.bin"), resolve(".cache/node-24/bin")];

/** Codex with the plugin installed, for a user who has both agents, and for each only a gateway and its key. */
export async function createSiteWithAgents(config) {
  if (!PROGRAM_FOLDERS.every(existsSync)) throw new Error("The agents are missing. Run `bash .ci/tools/delegates.sh`.");
  if (Object.keys(networkInterfaces()).join() !== "lo") {
    throw new Error("The agents contact outside hosts. Run `npm run test:delegates`, which leaves them only loopback.");
  }
  const [claude, gemini] = await Promise.all([anthropic, google].map(startProvider));
  const env = (profile) => ({
    PATH: [...PROGRAM_FOLDERS, profile.env.PATH].join(":"),
    ANTHROPIC_BASE_URL: claude.url,
    ANTHROPIC_API_KEY: claude.key,
    GOOGLE_GEMINI_BASE_URL: gemini.url,
    GEMINI_API_KEY: gemini.key,
  });
  const site = await createSite(config, env, [claude, gemini]);
  expect(await site.cli(["plugin", "install"])).toMatchObject({ code: 0, stderr: "" });
  return {
    ...site,
    providers: { claude, gemini },
    /** What a command line prints in the user's shell. */
    async shell(line, cwd = site.profile.root) {
      const [program, ...args] = site.inside(cwd, "sh", "-c", line);
      return (await promisify(execFile)(program, args, { env: site.env })).stdout;
    },
    reset() {
      for (const scripted of [site.model, claude, gemini]) scripted.reset();
    },
    async close() {
      await site.close();
      claude.close();
      gemini.close();
    },
  };
}
