import { expect, test } from "vitest";
import { createRunWorld } from "../../support/runs.js";

test("it collects a detached run, and giving up ends only the waiting", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save("w", `${gate.line}; echo done`);
  expect(await world.ok("workflow run w --detach")).toMatchObject({ run: { status: "running" }, stdout: null });
  expect((await world.fails("timeout", "workflow wait w --wait 10ms")).error.details.of).toBe("wait");
  gate.open();
  await world.golden("workflow/wait.json", (await world.orcr("workflow wait w")).envelope);
});

test("with --stream it gives the events of the run's agents", async () => {
  const world = await createRunWorld();
  const { lines } = await world.orcr("workflow run w --stream -- orcr agent ask hello");
  expect(lines[0].kind).toBe("handle");
  expect(lines.map((line) => line.type)).toContain("outcome");
});
