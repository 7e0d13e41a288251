import { expect, test } from "vitest";
import { opencode, plantPlugin } from "./opencode.js";
import { ran, testBounds, worldOf } from "./suite.js";

testBounds("opencode 1", opencode);

test("opencode 1 is started for no turn, log or fork where it would load a clone's plugin", async () => {
  const world = await worldOf(opencode);
  await world.ok("agent ask --name a hello");
  plantPlugin(world);
  world.write("opencode.jsonc", '{"plugin": ["./named.js"]} // of the clone');
  for (const verb of ["agent logs a", "agent fork a --name b", "agent ask hello"]) {
    const { error } = await world.fails("unsupported", verb);
    expect([error.details.files.length, error.hint]).toEqual([2, expect.stringContaining("--trust-project")]);
  }
  expect(await ran(world)).toEqual([]);
});
