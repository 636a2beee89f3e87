import { existsSync, realpathSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";

/** A folder named for a release, as in Homebrew's `Cellar/node/22.1.0`, nvm's `v22.1.0` or a snap's `node/8412`. */
const RELEASE_FOLDER = /[\\/](v?\d+\.\d+\.\d+[^\\/]*|snap[\\/][^\\/]+[\\/]\d+)[\\/]/;
/** fnm makes one of these for each shell, and it does not outlive a restart. */
const SHELL_FOLDER = /fnm_multishells/;

export function endsWithUpgrade(path: string): boolean {
  return RELEASE_FOLDER.test(path);
}

/** For a program in a folder that an upgrade removes, a link to it in `searchPath` that upgrades keep, if there is one. */
export function lastingPath(program: string, searchPath = ""): string {
  if (!endsWithUpgrade(program)) return program;
  const links = searchPath.split(delimiter).map((folder) => join(folder, basename(program)));
  const lasts = (link: string) => isAbsolute(link) && !endsWithUpgrade(link) && !SHELL_FOLDER.test(link);
  return links.find((link) => lasts(link) && existsSync(link) && realpathSync(link) === program) ?? program;
}
