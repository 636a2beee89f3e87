import { defineConfig } from "vitest/config";

export default defineConfig({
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
