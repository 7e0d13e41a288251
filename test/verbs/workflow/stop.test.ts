import { expect, test } from "vitest";
import { createRunWorld } from "../../support/runs.js";

test("it ends the run and its agents, and succeeds again", async () => {
  const world = await createRunWorld();
  const gate = world.gate();
  world.save("w", `orcr agent run --name a '${gate.prompt}' >/dev/null; sleep 600`);
  await world.ok("workflow run w --detach");
  await gate.reached();
  await world.untilRun("w", { usage: { output_tokens: 10 } });
  const { envelope, result } = await world.orcr("workflow stop w");
  await world.golden("workflow/stop.json", envelope);
  expect(await world.agent(`${result.run.path}/a`)).toMatchObject({ exit_reason: "killed" });
  await expect.poll(world.processes).toEqual([]);
  expect(await world.ok("workflow stop w")).toEqual(result);
});
