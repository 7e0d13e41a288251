import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { HOUR, idle, logged, MINUTE, working } from "../support/examples.js";

test("turns are numbered, and each keeps the start of its prompt as its task", () => {
  const core = new Core();
  const a = idle(core, { prompt: "\n  Fix the build" });
  core.resume(a, { prompt: "x".repeat(5000) });
  expect(core.store.turns.allOf(a.id)).toMatchObject([
    { number: 1, origin: "caller", task: "Fix the build", continuity: "new" },
    { number: 2, task: expect.stringMatching(/^x{100}.{0,200}$/s), continuity: null },
  ]);
  expect(logged(core, a, "turn")[0]).toEqual({ origin: "caller", task: "Fix the build" });
});

test("a turn has its agent's timeout, unless it is given its own", () => {
  const core = new Core();
  const a = working(core, { settings: { timeout_ms: HOUR }, options: { timeout_ms: MINUTE } });
  expect(core.turn(a).deadline_at).toBe(core.now + MINUTE);
  core.resume(a.complete().exit());
  expect(core.turn(a).deadline_at).toBe(core.now + HOUR);
});
