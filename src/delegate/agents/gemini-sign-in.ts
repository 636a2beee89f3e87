import { readFile } from "node:fs/promises";

/**
 * With only a key, Gemini starts a session, but wants `authenticate` before it loads one. That is safe only while the
 * user has chosen no way to sign in: on a change of method, Gemini deletes its stored Google sign-in.
 */
export async function geminiKeyMethod(settingsFile: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (!env.GEMINI_API_KEY) return undefined;
  const settings = await readFile(settingsFile, "utf8").catch((error) => (error.code === "ENOENT" ? "" : undefined));
  return settings === undefined || /selected(Auth)?Type/.test(settings) ? undefined : "gemini-api-key";
}
