import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { bundledNotices, notice } from "../notices.mjs";

/** The executable holds this code itself, or has no use for it. */
const OWN_CODE =
  /^dist\/((cli|agent|program|index|testing|editor)\.c?js$|chunks\/|types\/|plugin\/delegate\.mjs$|THIRD-PARTY)/;

const CODEX_NOTICE = `The folder codex/ is the unchanged runtime from OpenAI's npm package @openai/codex.

Codex is under the Apache License 2.0, whose text is in LICENSE. Source and notices: https://github.com/openai/codex
It comes with these programs, as separate files:

- ripgrep (codex-path/), under the MIT licence or the Unlicense: https://github.com/BurntSushi/ripgrep
- on Linux, bubblewrap (codex-resources/bwrap), under the LGPL 2.0 or later: https://github.com/containers/bubblewrap
- voice libraries, whose notices, licences and list of sources are in codex-resources/voice/`;

/** Everything that the executable extracts: Codex, the package's other files, and the licences. */
export function* payloadEntries(metafile) {
  const vendor = `node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`;
  const runtime = join(vendor, readdirSync(vendor)[0]);
  for (const path of filesIn(runtime)) yield entry(`codex/${path}`, join(runtime, path));

  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  const shipped = [...manifest.files.filter(existsSync), "LICENSE"].flatMap((name) =>
    statSync(name).isDirectory() ? filesIn(name).map((path) => `${name}/${path}`) : [name],
  );
  for (const path of shipped) if (!OWN_CODE.test(path)) yield entry(path, path);

  const notices = [
    notice(`Codex ${manifest.dependencies["@openai/codex"]}`, CODEX_NOTICE),
    bundledNotices(metafile),
    notice(`Node.js ${process.versions.node}`, nodeLicence()),
  ];
  yield { path: "THIRD-PARTY-NOTICES.txt", content: Buffer.from(notices.join("")) };
}

function entry(path, source) {
  return { path, content: readFileSync(source), isExecutable: (statSync(source).mode & 0o100) !== 0 };
}

function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => path.replaceAll(sep, "/"))
    .sort();
}

/** Where Node's Windows archive, its other archives and its Debian package put it. */
function nodeLicence() {
  const places = ["LICENSE", "../LICENSE", "../share/doc/nodejs/LICENSE"].map((path) =>
    join(dirname(process.execPath), path),
  );
  const found = places.find(existsSync);
  if (!found) throw new Error(`Node's licence is in none of: ${places.join(", ")}. Build with a Node from nodejs.org.`);
  return readFileSync(found, "utf8");
}
