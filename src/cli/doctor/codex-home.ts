import { accessSync, constants, existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codexHome } from "../../codex/home.js";
import { error, type Outcome } from "./finding.js";

/** What Codex must write in order to start and to keep a session. Its configuration may well be read-only. */
const STATE = /\.sqlite(-wal|-shm)?$|^(sessions|installation_id)$/;
const ELSEWHERE = "or set CODEX_HOME to a folder that you can write.";

/** Why Codex cannot keep its state, if it cannot. Its own errors for that name a database, not the cause. */
export function codexHomeProblem(): Outcome | undefined {
  const home = codexHome();
  let path = home;
  try {
    // Codex makes the default folder itself, and explains a named one that is missing or is a file.
    if (!existsSync(home) && !process.env.CODEX_HOME?.trim()) {
      path = dirname(home);
      accessSync(path, constants.W_OK);
    }
    if (!statSync(home, { throwIfNoEntry: false })?.isDirectory()) return undefined;
    tryWriting(home);
    for (const name of readdirSync(home).filter((entry) => STATE.test(entry))) {
      path = join(home, name);
      // A running Codex may remove its journal meanwhile.
      if (existsSync(path)) accessSync(path, constants.R_OK | constants.W_OK);
    }
    return undefined;
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const failure = (reason: string, fix: string) =>
      error(`Codex cannot keep its state in CODEX_HOME: ${path} ${reason} (${code}).`, `${fix}, ${ELSEWHERE}`);
    if (code === "ENOSPC" || code === "EDQUOT") return failure("has no room left", "Free some space");
    if (code === "EROFS") return failure("is on a read-only file system", "Mount it writable");
    if (code === "EACCES" || code === "EPERM") return failure("is read-only for this user", "Correct its permissions");
    return failure("cannot be used", "Correct that path");
  }
}

/** Only a real write shows that a disk is full. */
function tryWriting(folder: string): void {
  const scratch = mkdtempSync(join(folder, "doctor-"));
  try {
    writeFileSync(join(scratch, "probe"), Buffer.alloc(4096));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
