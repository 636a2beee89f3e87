import { existsSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { readPage } from "./page.mjs";

/** A relative link must lead to a file, and to a heading if it names one. Other hosts are not asked. */
export function checkLink(page, href) {
  const url = new URL(href, pathToFileURL(page));
  if (url.protocol !== "file:") return;
  const target = fileURLToPath(url);
  if (!existsSync(target)) throw new Error(`The link ${href} leads to no file.`);
  const anchor = decodeURIComponent(url.hash.slice(1));
  if (anchor && target.endsWith(".md") && !readPage(target).anchors.includes(anchor)) {
    throw new Error(`The link ${href} leads to no heading.`);
  }
}
