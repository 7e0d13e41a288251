import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";

const times = <Result>(count: number, work: (at: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, at) => work(at)));

test("past max_live turns queue with no process, and start in order with no further command", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const gate = world.gate();
  await world.ok("agent run --gc immediate", gate.prompt);
  for (const name of ["b", "c", "d"])
    await world.ok(`agent run --gc immediate --name ${name}`, `@sh echo ${name} >> order`);
  await gate.reached();
  expect(await world.agent("d")).toMatchObject({ status: "queued", activity: { kind: "waiting_for_slot" } });
  expect(world.processes().filter(({ role }) => role?.startsWith("runner"))).toHaveLength(1);
  gate.open();
  await expect.poll(world.processes).toEqual([]);
  expect(world.read("order")).toBe("b\nc\nd\n");
});

test("raising max_live lets the queue move", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  await world.ok("agent run", world.gate().prompt);
  await world.ok("agent run --name second hello");
  world.configure({ max_live: 2 });
  expect((await world.ok("agent wait second")).turns[0].status).toBe("completed");
});

test("50 verbs at once on a new, empty home all succeed", async () => {
  const world = await createWorld({ newHome: true });
  const verbs = ["agent ls", "status", "events", "tick", "agent ask hello"];
  const outcomes = await times(50, (at) => world.orcr(verbs[at % verbs.length]));
  expect(outcomes.map(({ error }) => error)).toEqual(Array(50).fill(null));
});

test("of 10 racing for one path, one wins", async () => {
  const world = await createWorld();
  const outcomes = await times(10, () => world.orcr("agent run --name prize hello"));
  expect(outcomes.flatMap(({ error }) => error?.code ?? [])).toEqual(Array(9).fill("path_in_use"));
  expect((await world.ok("agent ls --all")).agents).toHaveLength(1);
});
