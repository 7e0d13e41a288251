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

test("neither mail nor a child's notice starts a turn in a paused run, and a resume sends its mail again", async () => {
  const world = await createRunWorld();
  const [parent, child, sent] = [world.gate("parent"), world.gate("child"), world.shellGate("sent")];
  world.write("parent.txt", `@sh orcr agent run --name child --key c '${child.prompt}'\n${parent.prompt}`);
  world.save(
    "w",
    `orcr agent run --name parent --prompt-file parent.txt
    orcr agent send parent '@sh echo x >> mail'
    ${sent.line}
    orcr agent wait parent --tree`,
  );
  await world.ok("workflow run w --detach");
  await Promise.all([parent, child, sent].map((gate) => gate.reached()));
  await world.ok("workflow pause w");
  const idle = { status: "idle", turn_count: 1 };
  expect((await world.ok("agent ls")).agents).toMatchObject([idle, idle]);
  for (const gate of [parent, child, sent]) gate.open();
  expect((await world.ok("workflow resume w")).run.agent_count).toBe(2);
  expect(world.read("mail")).toBe("x\n");
});

test("a run can't pause itself, and one that is over can't be paused", async () => {
  const world = await createRunWorld();
  const { result } = await world.fails("run_failed", "workflow run w -- sh -c", 'orcr workflow pause "$ORCR_PATH"');
  expect(JSON.parse(result.stdout).error.code).toBe("not_permitted");
  await world.fails("invalid_state", "workflow pause w");
});
