import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { publicSurface } from "./surface.js";

const promised = readFileSync("test/compatibility/surface.txt", "utf8").split("\n").filter(Boolean);
const offered = await publicSurface();

test("everything that was promised is still offered", () => {
  expect(promised.filter((line) => !offered.includes(line))).toEqual([]);
});

// Updating only adds lines, so a promise can be withdrawn only by hand.
test("everything that is offered was promised on purpose: npm run snapshot", async () => {
  await expect(`${[...new Set([...promised, ...offered])].sort().join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
