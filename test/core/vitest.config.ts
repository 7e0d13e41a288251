import { defineConfig } from "vitest/config";

// These tests start no process, so they need no build.
export default defineConfig({
  test: { include: ["test/core/**/*.test.ts"], isolate: false, maxWorkers: "100%", testTimeout: 120_000 },
});
