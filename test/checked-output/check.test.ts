import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";

test("the check runs in the agent's cwd with the answer on stdin, and the agent can mend what it finds", async () => {
  const world = await createWorld();
  world.mkdir("project");
  const check = "cat >> answers; test -e fixed || { echo; echo '@write fixed yes' >&2; exit 3; }";
  const turn = await world.ok("agent ask --cwd project --check", check, "$(touch oops) first");
  expect(turn).toMatchObject({
    semantic_outcome: "validated",
    retries: 1,
    turn_number: 1,
    files_changed: ["answers", "fixed"],
  });
  expect(turn.text).toContain("exited with code 3");
  expect(world.read("project/answers")).toBe(`$(touch oops) first${turn.text}`);
  expect(world.exists("project/oops")).toBe(false);
});

test("a check that ignores a long answer and floods its output gives a short reason, without secrets", async () => {
  const world = await createWorld({ env: { MY_TOKEN: "very-secret-value" } });
  const check = "seq 1000000; echo $MY_TOKEN; false";
  const input = "x".repeat(2 ** 20);
  const { result, error } = await world.fails("output_invalid", "agent ask --retries 0 -p - --check", check, { input });
  expect(result).toMatchObject({ native_status: "completed", semantic_outcome: "rejected", retries: 0 });
  expect(result.text).toHaveLength(2 ** 20);
  expect(error.details.reason).toMatch(/^.{1,5000}1000000\n\[MY_TOKEN\]$/s);
});

test("a reason that is cut short keeps its characters whole", async () => {
  const world = await createWorld();
  world.write("output", `${"🙂".repeat(3000)}.`);
  const { error } = await world.fails("output_invalid", "agent ask --retries 0 --check", "! cat output", "hello");
  expect(error.details.reason).toMatch(/code 1\.\n🙂+\.$/u);
});

test("a check that hangs is stopped by an interrupt", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a --check", gate.prompt.replace("@sh ", ""), "hello");
  await gate.reached();
  expect(await world.ok("agent interrupt a")).toMatchObject({ status: "interrupted", semantic_outcome: "unknown" });
  expect(world.processes().filter(({ agent }) => agent)).toEqual([]);
});

test("a check that can't start is no verdict on the answer", async () => {
  const world = await createWorld();
  world.mkdir("project");
  const { result } = await world.fails("agent_failed", "agent ask --cwd project --check true", '@sh rmdir "$PWD"');
  expect(result.semantic_outcome).toBe("unknown");
});
