import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Their files take minutes, however short they are. One that started last would leave the other workers idle. */
const SLOW = /\/test\/(conformance|faults|panes|providers|sandbox)\//;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((one, other) => rank(one) - rank(other));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/stage.ts",
    // Tests mostly wait for other processes.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: SlowFirst },
    // Loading test/support and compiling the envelope's schema anew would cost each file a second of CPU.
    isolate: false,
    // These only catch hangs. No test asserts a speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 60 } },
  },
});
