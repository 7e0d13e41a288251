import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { working } from "../support/examples.js";

const TOOL_RESULT = { type: "tool_result", id: "1", isError: false, output: "" } as const;
const DENIAL = { type: "denied", tool: "edit", input: { path: "a.ts" } } as const;

test("max_tokens ends a turn that uses more input and output tokens than that", () => {
  const core = new Core();
  const a = working(core, { settings: { max_tokens: 200 } });
  expect(core.turn(a.use({ input_tokens: 150, cached_input_tokens: 100, output_tokens: 50 })).status).toBe("running");
  expect(core.turn(a.use({ input_tokens: 150, cached_input_tokens: 100, output_tokens: 70 }))).toMatchObject({
    status: "failed",
    error: { code: "limit_exceeded", details: { limit: "max_tokens", max: 200, used: 220 } },
  });
});

test("it counts a turn's retries, but not the agent's earlier turns", () => {
  const core = new Core();
  const a = working(core, { settings: { max_tokens: 200 } })
    .use({ output_tokens: 150 })
    .complete()
    .exit();
  core.resume(a, { options: { retries: 1 } });
  core.working(a).use({ output_tokens: 150 }).reject().exit();
  expect(core.turn(core.working(a).use({ output_tokens: 60 })).error.details.used).toBe(210);
});

test("max_iterations lets the last request answer, but ends a turn whose tool's result needs one more", () => {
  const core = new Core();
  const [a, b] = [1, 2].map(() =>
    working(core, { settings: { max_iterations: 2 } })
      .use({}, 1)
      .report(TOOL_RESULT)
      .use({}, 2),
  );
  expect(core.turn(a.complete()).status).toBe("completed");
  expect(core.turn(b.report(TOOL_RESULT)).error.details).toEqual({ limit: "max_iterations", max: 2, used: 2 });
});

test("it holds for a provider whose usage comes late, and that numbers its requests", () => {
  const core = new Core();
  const a = working(core, { settings: { max_iterations: 2 } }).report({ type: "request", number: 3 });
  expect(core.turn(a).error.details).toMatchObject({ limit: "max_iterations", used: 3 });
});

test("under a profile a denied call fails the turn, unless only the sandbox's bounds stopped it", () => {
  const core = new Core();
  const a = working(core, { settings: { profile: "reviewer" } });
  expect(core.turn(a.report({ ...DENIAL, tool: "read", outOfBounds: true })).status).toBe("running");
  expect(core.turn(a.report(DENIAL)).error).toMatchObject({
    code: "not_permitted",
    details: { profile: "reviewer", tool: "edit", input: { path: "a.ts" } },
  });
});
