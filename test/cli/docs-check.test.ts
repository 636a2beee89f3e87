import { expect, test } from "vitest";
import { execute } from "./program.js";

test("the docs check finds each fault of a page, at its line, and nothing else", { tags: ["nvim"] }, async () => {
  const { status, stdout } = await execute(process.execPath, [
    "scripts/check-docs.mjs",
    "test/cli/fixtures/faulty-page.md",
  ]);
  const faults = [
    "7: .*unknown option '--modle'",
    "10: .*unknown option '--nope'",
    "15: .*unknown command 'instal'",
    "18: .*'vim' is invalid",
    "21: .*JSON",
    "24: .*compile.lua",
    "27: Invalid TOML",
    '30: .*"typescript"',
    "5: .*unknown command 'docter'",
    '5: .*no script "tset"',
    "3: .*absent.md leads to no file",
    "3: .*#nothing leads to no heading",
    "3: .*absent.svg leads to no file",
    '41: No source file has the message "Codex is on holiday"',
    '42: .*"Choose another address … Cannot listen on"',
    '43: .*"Only a real write shows that a disk is full"',
    "35: .*'rnu' does not exist",
  ];
  expect(stdout.match(/(?<=faulty-page\.md:).*/g)).toEqual(faults.map((fault) => expect.stringMatching(`^${fault}`)));
  expect(status).toBe(1);
});
