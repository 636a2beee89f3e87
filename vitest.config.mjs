import { defineConfig } from "vitest/config";
import { NEEDS } from "./test/support/needs.mjs";
import { skipUnmetNeeds } from "./test/support/skipping.mjs";

export default defineConfig({
  plugins: [skipUnmetNeeds(NEEDS)],
  test: {
    include: ["test/**/*.test.ts"],
    // Tests wait for events, so these only bound a hang.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Most of a test's time is spent waiting for Codex, so one more worker than cores pays off.
    maxWorkers: 3,
  },
});
