import { expect, test } from "vitest";
import { cleanDiagnostic } from "../../src/base/redaction.js";

test.each([
  ["\u001b[31mERROR\u001b[0m  bad\r\nthing", "ERROR bad thing"],
  [
    'config.toml:2:9\n  |\n2 | token = "hunter2" x\n  |         ^\nexpected newline',
    "config.toml:2:9 expected newline",
  ],
  ["sent Bearer hunter2.hunter2 and sk-hunter2hunter2", "sent Bearer [redacted] and sk-[redacted]"],
  ["at https://me:hunter2@host.test/v1?key=hunter2, twice", "at https://[redacted]@host.test/v1?[redacted], twice"],
  ["/home/me/task-runner/config.toml", "/home/me/task-runner/config.toml"],
])("%j is cleaned", (text, expected) => {
  expect(cleanDiagnostic(text)).toBe(expected);
});

test.each([" \n", "http://"])("a megabyte of %j does not stall the patterns", (piece) => {
  expect(cleanDiagnostic(`${piece.repeat(2 ** 20 / piece.length)} end`)).toMatch(/end$/);
});
