import { expect, test } from "vitest";
import { createRunWorld, killEverything } from "../../support/runs.js";

test("finished steps are replayed, and the one that failed goes on in its agent", async () => {
  const world = await createRunWorld();
  world.save(
    "w",
    `orcr agent ask --name one "@sh echo x >> count" | jq .result.replayed
    orcr agent ask --name two --key second '@sh [ -e mended ] || kill -9 $PPID' | jq .result.replayed`,
  );
  await world.fails("run_failed", "workflow run w");
  world.write("mended", "");
  await world.golden("workflow/resume.json", (await world.orcr("workflow resume w")).envelope);
  expect(world.read("count")).toBe("x\n");
});

test("a cut step keeps its original settings, although config has changed", async () => {
  const world = await createRunWorld({ config: { providers: { mock: { model: "old" } } } });
  const gate = world.gate();
  world.save("w", `orcr agent ask first >/dev/null; orcr agent ask '${gate.prompt}'`);
  await world.ok("workflow run w --detach");
  await gate.reached();
  await killEverything(world);
  gate.open();
  world.configure({ permissions: "read_only", providers: { mock: { model: "new" } } });
  const { run, stdout } = await world.ok("workflow resume w");
  expect(run.agent_count).toBe(2);
  expect(JSON.parse(stdout).result).toMatchObject({
    agent: { model: "old", permissions: "workspace" },
    continuity: "verified",
    text: expect.stringContaining("interrupted"),
  });
});

test("it refuses a run that is running or was stopped, and of racing resumes one wins", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  await world.ok("workflow run w --detach -- sh -c", gate.line);
  await world.fails("invalid_state", "workflow resume w");
  await world.ok("workflow pause w");
  const racers = await Promise.all([1, 2, 3].map(() => world.orcr("workflow resume w --detach")));
  expect(racers.map(({ error }) => error?.code ?? "ok").sort()).toEqual(["invalid_state", "invalid_state", "ok"]);
  await world.ok("workflow stop w");
  await world.fails("invalid_state", "workflow resume w");
});

test("a directory that is gone fails the run with the reason", async () => {
  const world = await createRunWorld();
  world.mkdir("sub");
  await world.fails("run_failed", "workflow run w --cwd sub -- false");
  await world.sh("rmdir sub");
  expect((await world.fails("run_failed", "workflow resume w")).error.message).toContain("sub is gone");
});
