import { defineConfig } from "vitest/config";
import base from "../../vitest.config.mjs";

// These need the real agents, so `npm test` leaves them out.
export default defineConfig({
  test: {
    ...base.test,
    include: ["test/delegates/*.check.ts"],
    testTimeout: 240_000,
    expect: { poll: { timeout: 120_000, interval: 100 } },
  },
});
