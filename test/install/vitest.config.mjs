import { defineConfig } from "vitest/config";
import base from "../../vitest.config.mjs";

// These ask the registry and build the executable, so `npm test` leaves them out.
export default defineConfig({
  plugins: base.plugins,
  test: { ...base.test, include: ["test/install/*.check.ts"], hookTimeout: 600_000, fileParallelism: false },
});
