import { readFileSync } from "node:fs";
import Slugger from "github-slugger";
import { marked } from "marked";

const HTML_LINK = /\b(?:href|src|srcset)="([^"]+)"/g;

/**
 * A Markdown page's code blocks, code spans, links and messages, each with its line, and the anchors of its headings.
 * Messages are the cells of a table's first column, when that is headed "Message".
 */
export function readPage(path) {
  const source = readFileSync(path, "utf8");
  const page = { path, blocks: [], spans: [], links: [], messages: [], anchors: [] };
  const slugger = new Slugger();
  let offset = 0;
  marked.walkTokens(marked.lexer(source), (token) => {
    // Tokens come in the order of the text. A nested one has lost its indentation, so only its first line is sought.
    const locate = () => {
      offset = Math.max(offset, source.indexOf(token.raw.split("\n")[0], offset + 1));
      return source.slice(0, offset).split("\n").length;
    };
    if (token.type === "code") page.blocks.push({ line: locate(), language: token.lang ?? "", code: token.text });
    if (token.type === "codespan") page.spans.push({ line: locate(), code: token.text });
    if (token.type === "link" || token.type === "image") page.links.push({ line: locate(), href: token.href });
    if (token.type === "heading") page.anchors.push(slugger.slug(plainText(token)));
    if (token.type === "table" && token.header[0].text === "Message") {
      const firstRow = locate() + 2;
      page.messages.push(...token.rows.map(([cell], index) => ({ line: firstRow + index, text: plainText(cell) })));
    }
    if (token.type === "html") {
      const line = locate();
      for (const [, href] of token.raw.matchAll(HTML_LINK)) page.links.push({ line, href });
    }
  });
  return page;
}

function plainText({ tokens, text }) {
  return tokens ? tokens.map(plainText).join("") : text;
}
