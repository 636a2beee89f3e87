import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//;
const LICENCE_FILE = /^(licen[cs]e|copying|notice|third-?party-?notices)/i;

/** The licences of the packages whose code is in these esbuild results. */
export function bundledNotices(...metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) =>
    Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs)),
  );
  const folders = new Set(inputs.map((input) => PACKAGE_FOLDER.exec(input)?.[1]).filter(Boolean));
  return [...folders].sort().map(packageNotice).join("");
}

export function notice(title, text) {
  return `${"=".repeat(80)}\n${title}\n${"=".repeat(80)}\n\n${text.trim()}\n\n`;
}

function packageNotice(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => LICENCE_FILE.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8"));
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const statement = `By ${author?.name ?? author ?? "its authors"}. The package has no licence file. Its terms: https://spdx.org/licenses/${license}`;
  return notice(`${name} ${version} (${license})`, texts.join("\n\n") || statement);
}
