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

/** These run a second time, against a process table that hides what macOS hides. */
const PROCESS_TESTS = [
  "test/lifecycle/{gc,hidden,leftovers,orphans,processes,shared-tmux}.test.ts",
  "test/panes/{gc,session}.test.ts",
  "test/checked-output/check.test.ts",
  "test/keys/recheck.test.ts",
  "test/runs/supervision.test.ts",
  "test/verbs/{self-test,tick}.test.ts",
  "test/verbs/agent/attach.test.ts",
  "test/worktrees/crashes.test.ts",
];

const EACH = {
  // Tests mostly wait for other processes.
  maxWorkers: availableParallelism() + 2,
  // Loading test/support and compiling the envelope's schema anew would cost each file a second of CPU.
  // So files share their modules, and can't use `vi.mock`.
  isolate: false,
  unstubGlobals: true,
  // These only catch hangs. No test asserts a speed.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 60_000, interval: 60 } },
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...EACH, name: "linux", provide: { system: "linux" }, include: ["test/**/*.test.ts"] } },
      { test: { ...EACH, name: "macos", provide: { system: "macos" }, include: PROCESS_TESTS } },
    ],
    globalSetup: "test/support/stage.ts",
    sequence: { sequencer: SlowFirst },
  },
});
