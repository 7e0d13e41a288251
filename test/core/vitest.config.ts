import { defineConfig } from "vitest/config";

// These tests start no process, so they need no build.
export default defineConfig({ test: { include: ["test/core/**/*.test.ts"], isolate: false, testTimeout: 120_000 } });
