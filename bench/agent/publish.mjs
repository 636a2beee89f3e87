import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { chart, comparison, headline } from "./report.mjs";

const PAGE = "docs/performance.md";
const PICTURE = "docs/images/performance.svg";
const SECTIONS = { [PAGE]: ["figures", "scaling", "faults"], "README.md": ["headline"] };

const markersOf = (name) => new RegExp(`(<!-- bench:${name} -->)[^]*?(<!-- /bench -->)`);

/** Before the run, so that it is not made in vain. */
export function checkPublishable() {
  for (const [path, names] of Object.entries(SECTIONS)) {
    const missing = names.find((name) => !markersOf(name).test(readFileSync(path, "utf8")));
    if (missing) throw new Error(`${path} needs <!-- bench:${missing} --> and <!-- /bench --> around its table.`);
  }
}

/** Writes a whole run into the docs. */
export function publish(rounds, tables) {
  const texts = { ...tables, figures: `${comparison(rounds)}\n\n${circumstances()}`, headline: headline(rounds) };
  for (const [path, names] of Object.entries(SECTIONS)) {
    let page = readFileSync(path, "utf8");
    for (const name of names)
      page = page.replace(markersOf(name), (_, from, to) => `${from}\n\n${texts[name]}\n\n${to}`);
    writeFileSync(path, page);
  }
  writeFileSync(PICTURE, chart(rounds));
  const pages = Object.keys(SECTIONS);
  execFileSync(process.execPath, ["node_modules/@biomejs/biome/bin/biome", "format", "--write", ...pages]);
  console.log(`\nWritten: ${[...pages, PICTURE].join(", ")}`);
}

function circumstances() {
  const codex = JSON.parse(readFileSync("package.json", "utf8")).dependencies["@openai/codex"];
  const machine = `${availableParallelism()} cores (${cpus()[0].model.trim()})`;
  const minutes = Math.ceil(process.uptime() / 60);
  return `One run of ${minutes} minutes, on ${machine} with Linux, Node ${process.versions.node} and Codex ${codex}.`;
}
