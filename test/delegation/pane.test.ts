import { expect, test } from "vitest";
import { MOCK } from "../conformance/subjects.js";
import { TMUX } from "../panes/hosts.js";
import { setUp } from "../panes/setup.js";
import { createWorld } from "../support/world.js";
import { delegate, idle, lastTurn, working } from "./family.js";

test("in tmux panes an agent delegates with one slot, has its mode changed, and is woken by a notice", async () => {
  const world = await createWorld({ config: { host: "tmux", max_live: 1 } });
  const gate = world.gate();
  const prompt = [
    delegate(world, "agent ask", "asked"),
    delegate(world, "agent run --name child", `${gate.prompt}\n@write late x\n@say found it`),
  ];
  expect(await world.ok("agent ask --name parent", prompt.join("\n"))).toMatchObject({
    text: "asked",
    agent: { host: "tmux", status: "idle" },
  });
  await gate.reached();
  expect((await world.ok("agent mode parent read_only")).agents).toMatchObject(
    ["parent", "child"].map((path) => ({ path, host: "tmux", permissions: "read_only" })),
  );
  gate.open();
  expect(await lastTurn(world, "parent")).toMatchObject({
    turn_number: 2,
    text: expect.stringMatching(/^\[notice from \/child]\nTurn 1 of \/child completed/),
  });
  const { denied } = await world.ok("agent resume parent", "@write later x");
  expect([denied.length, world.exists("late"), world.exists("later")]).toEqual([1, false, false]);
});

test("a turn that a person types to a child is no news to its parent", async () => {
  const desk = await setUp(MOCK, TMUX);
  const { as } = await working(desk, "parent", "--host headless");
  await idle(desk, "child", "", as);
  await desk.type("child", "plum");
  await desk.untilTurn("child", { origin: "person", status: "completed" });
  expect((await desk.ok("inbox", as)).messages).toEqual([]);
});
