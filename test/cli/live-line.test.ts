import { expect, test } from "vitest";
import { takeSeat } from "../support/seat.js";
import { createWorld } from "../support/world.js";

test("a verb that waits keeps one line current on the terminal, and leaves none behind", async () => {
  const world = await createWorld();
  const seat = await takeSeat(world);
  const gate = world.gate();
  world.write("prompt", `${gate.prompt}\n@sleep 1h`);
  await seat.enter("clear; orcr agent ask --name slow --prompt-file prompt > envelope; echo exit $?");
  await seat.sees(/^slow: tool shell$/);
  gate.open();
  await seat.sees(/^slow: thinking$/);
  await seat.keys("C-c");
  await seat.sees(/^orcr: interrupted/);
  expect(await seat.screen()).not.toContain("thinking");
  expect(JSON.parse(world.read("envelope")).result.status).toBe("interrupted");
});

test("the line counts the turns that `wait` waits for", async () => {
  const world = await createWorld();
  const seat = await takeSeat(world);
  const gate = world.gate();
  await world.ok("agent run --name quick", "hello");
  await world.ok("agent run --name slow", gate.prompt);
  await seat.enter("clear; orcr agent wait quick slow | jq .ok");
  await seat.sees(/^1 of 2 settled$/);
  gate.open();
  await seat.sees(/^true\nready>$/);
});

test("it counts a fan-out's turns, and shows a workflow's last line", async () => {
  const world = await createWorld();
  const seat = await takeSeat(world);
  const [first, second] = [world.gate("first"), world.gate("second")];
  world.write("items", `hello\n${first.prompt}`);
  world.write("flow.sh", `echo halfway\n${second.prompt.replace("@sh ", "")}`);
  await seat.enter("clear; (orcr fanout --items items -p {item}; orcr workflow run flow -- sh flow.sh) >/dev/null");
  await seat.sees(/^1 of 2 .*$/);
  first.open();
  await seat.sees(/^flow\/\w+: halfway$/);
  second.open();
  await seat.sees(/^ready>$/);
});

test("a line that is wider than the terminal is cut, and still erased", async () => {
  const world = await createWorld();
  const seat = await takeSeat(world, { width: 30 });
  const gate = world.gate();
  world.write("prompt", gate.prompt);
  await seat.enter(`clear; orcr agent ask --name ${"n".repeat(60)} --prompt-file prompt | jq .ok`);
  await gate.reached();
  await seat.sees(/^n{29}.$/);
  gate.open();
  await seat.sees(/^true\nready>$/);
});

test("nothing is written to a stderr that is no terminal", async () => {
  const world = await createWorld();
  expect((await world.orcr("agent ask", "@sh true")).stderr).toBe("");
});
