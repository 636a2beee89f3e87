// npm runs this in a checkout, before packing, and in the temporary clone of an install from a git URL.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const npm = (command) => execSync(`npm ${command}`, { stdio: ["ignore", 2, 2] });
const { npm_config_global, npm_config_location, npm_config_install_links, _PACOTE_NO_PREPARE_ } = process.env;

if (!existsSync("node_modules/esbuild")) {
  // For a global install from git, npm wrongly prepares its clone with --global too. It installs no build tools there,
  // and links the package to that clone, which it then deletes.
  const isGlobal = npm_config_global === "true" || npm_config_location === "global";
  if (isGlobal && _PACOTE_NO_PREPARE_ && npm_config_install_links !== "true") {
    console.error("A global install from a git URL needs one more flag: npm install --global --install-links URL");
    process.exit(1);
  }
  npm("ci --global=false --location=project --prefix=. --include=dev --ignore-scripts --no-audit --no-fund");
}
npm("run --global=false --location=project --prefix=. build");
npm("run --global=false --location=project --prefix=. build:types");
