import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { connectMcp } from "../support/mcp-client.js";
import { createWorld, type World } from "../support/world.js";
import { delegate, idle, statuses, waitingFor, working } from "./family.js";

const parentsRunner = (world: World) => Number(world.read("runner"));

test.each<[string, string, (world: World) => unknown]>([
  ["is killed", "killed", (world) => world.ok("agent kill team/parent")],
  ["fails", "failed", (world) => world.gate().open()],
  ["is lost", "lost", (world) => kill(parentsRunner(world))],
])("when an agent %s its descendants are stopped, wherever they are, unless detached", async (_how, status, end) => {
  const world = await createWorld();
  const gate = world.gate();
  const prompt = `@sh ps -o ppid= -p $PPID > runner\n${gate.prompt}\n@fail`;
  const { agent } = await world.ok("agent run --path team/parent", prompt);
  const as = { env: { ORCR_ID: agent.id } };
  const [child, detached] = await Promise.all([
    working(world, "far/child", "", as),
    working(world, "team/free", "--detach", as),
  ]);
  await Promise.all([
    working(world, "grandchild", "", child.as),
    working(world, "kept", "", detached.as),
    gate.reached(),
  ]);
  await end(world);
  expect((await world.orcr("agent wait team/parent")).result.turns[0].status).toBe(status);
  expect(await statuses(world)).toEqual({ "team/free": "working", kept: "working" });
  expect((await world.orcr("agent wait grandchild")).error.message).toBe(
    "grandchild was killed because far/child ended.",
  );
  const owners = () => [...new Set(world.processes().flatMap(({ agent }) => agent ?? []))].sort();
  await expect.poll(owners).toEqual(["kept", "team/free"]);
});

test("kill returns only when the runs that the agent started are gone too", async () => {
  const world = await createWorld();
  const { as } = await idle(world, "parent", "--permissions bypass");
  await world.ok("workflow run flow --wait 0 -- sh -c", "trap '' TERM; touch began; sleep 600", as);
  await expect.poll(() => world.exists("began")).toBe(true);
  await world.ok("agent kill parent");
  expect(world.processes().filter(({ command }) => command === "sleep 600")).toEqual([]);
});

test("a detached child works on when the parent that was asking it is killed", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name parent", delegate(world, "agent ask --name child --detach", gate.prompt));
  await gate.reached();
  await world.untilAgent("parent", waitingFor("child"));
  await world.ok("agent kill parent");
  gate.open();
  expect((await world.ok("agent wait child")).turns[0].status).toBe("completed");
});

test.each(["bypass", "edit"])("none slips out by starting during the kill of an agent with %s", async (permissions) => {
  const world = await createWorld({ config: { max_live: 1 } });
  const parent = await working(world, "parent", `--permissions ${permissions}`);
  const { call } = await connectMcp(world, parent.as);
  let started = 0;
  const startUntilRefused = async () => {
    for (; ; started++) {
      const { error } = await call("agent_run", { prompt: "hi" });
      if (error) return error.code;
    }
  };
  await call("agent_run", { prompt: "hi" });
  const [code, { agents }] = await Promise.all([startUntilRefused(), world.ok("agent kill parent")]);
  expect(code).toBe("invalid_state");
  expect(agents).toHaveLength(started + 2);
  expect(await statuses(world)).toEqual({});
});

test("an agent can't kill or interrupt itself or an ancestor", async () => {
  const world = await createWorld();
  const parent = await working(world, "parent");
  const child = await working(world, "child", "--detach", parent.as);
  for (const verb of ["agent kill child", "agent kill parent", "agent kill /**", "agent interrupt parent"])
    await world.fails("not_permitted", verb, child.as);
  expect(await statuses(world)).toEqual({ parent: "working", child: "working" });
  await world.ok("agent kill /**", parent.as);
  expect(await statuses(world)).toEqual({ parent: "working" });
});
