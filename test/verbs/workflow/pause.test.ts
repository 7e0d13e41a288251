import { expect, test } from "vitest";
import { createRunWorld } from "../../support/runs.js";

test("it stops the command, interrupts the agents and tells whoever waits", async () => {
  const world = await createRunWorld();
  const gate = world.gate();
  world.save("w", `trap 'touch cleaned' EXIT; orcr agent run --name a '${gate.prompt}' >/dev/null; sleep 600`);
  const caller = world.start("workflow run w");
  await gate.reached();
  const { envelope, result } = await world.orcr("workflow pause w");
  await world.golden("workflow/pause.json", envelope);
  expect(world.processes().filter(({ agent }) => agent)).toEqual([]);
  expect(world.exists("cleaned")).toBe(true);
  expect(await world.agent(`${result.run.path}/a`)).toMatchObject({ status: "idle" });
  expect((await caller.outcome()).error).toMatchObject({ code: "run_failed", details: { status: "paused" } });
  expect(await world.ok("workflow pause w")).toEqual(result);
});

test("a run can't pause itself, and one that is over can't be paused", async () => {
  const world = await createRunWorld();
  const { result } = await world.fails("run_failed", "workflow run w -- sh -c", 'orcr workflow pause "$ORCR_PATH"');
  expect(JSON.parse(result.stdout).error.code).toBe("not_permitted");
  await world.fails("invalid_state", "workflow pause w");
});
