import { defineConfig } from "vitest/config";
import base from "../../vitest.config.mjs";

// These need real editors, so `npm test` leaves them out.
export default defineConfig({
  test: { ...base.test, include: ["test/editors/*.check.ts"], testTimeout: 900_000, fileParallelism: false },
});
