import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { emitDeclarations } from "./declarations.js";
import { publicSignatures, publicSurface } from "./surface.js";

const declarations = emitDeclarations();
const ADVICE = "If every program written against these lines still works, delete them by hand, then: npm run snapshot";

describe.each([
  ["surface.txt", await publicSurface(declarations)],
  ["signatures.txt", publicSignatures(declarations)],
])("%s", (file, offered) => {
  const promised = readFileSync(`test/compatibility/${file}`, "utf8").split("\n").filter(Boolean);

  test("everything that was promised is still offered", () => {
    expect(
      promised.filter((line) => !offered.includes(line)),
      ADVICE,
    ).toEqual([]);
  });

  // Updating only adds lines, so a promise can be withdrawn only by hand.
  test("everything that is offered was promised on purpose: npm run snapshot", async () => {
    await expect(`${[...new Set([...promised, ...offered])].sort().join("\n")}\n`).toMatchFileSnapshot(file);
  });
});
