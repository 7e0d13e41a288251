import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/stage.ts",
    // Tests mostly wait for other processes.
    maxWorkers: availableParallelism() + 2,
    // Loading test/support and compiling the envelope's schema anew would cost each file a second of CPU.
    isolate: false,
    // These only catch hangs. No test asserts a speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 60 } },
  },
});
