import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** The absolute path of a program. Relative folders in PATH are skipped: they would lead into the workspace. */
export function findExecutable(program: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const name = process.platform === "win32" && !program.includes(".") ? `${program}.exe` : program;
  return (isAbsolute(program) ? [program] : folders.map((folder) => join(folder, name))).find(canRun);
}

export function isScript(path: string): boolean {
  return /\.[cm]?js$/.test(path);
}

function canRun(path: string): boolean {
  try {
    accessSync(path, isScript(path) ? constants.R_OK : constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
