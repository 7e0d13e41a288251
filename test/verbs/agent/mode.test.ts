import { expect, test } from "vitest";
import { delegate, idle, waitingFor, working } from "../../delegation/family.js";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it changes running agents and their descendants before it returns", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const parent = await working(world, "parent");
  await world.ok("agent run --path far/child", `@write before x\n${gate.prompt}\n@write after x`, parent.as);
  await gate.reached();
  await world.untilAgent("far/child", { activity: { kind: "tool" }, usage: { output_tokens: 20 } });
  const { agents } = await world.ok("agent mode parent read_only");
  gate.open();
  expect(agents).toMatchObject(["parent", "far/child"].map((path) => ({ path, permissions: "read_only" })));
  expect((await world.ok("agent wait far/child")).turns[0]).toMatchObject({
    files_changed: ["before", "gate.open", "gate.reached"],
    denied: [{ tool: "edit" }],
  });
});

test("it gives no agent more than its parent has, and reaches one that may be revived", async () => {
  const world = await createWorld();
  const parent = await working(world, "parent");
  await idle(world, "child", "", parent.as);
  await world.ok("agent ask --name ended hi", parent.as);
  await world.ok("agent mode parent edit");
  await expectGolden(world, "agent/mode.json", (await world.orcr("agent mode child bypass")).envelope);
  expect((await world.ok("agent resume ended hi")).agent.permissions).toBe("edit");
});

test("a descendant gets no more than was chosen for it, until it is named", async () => {
  const world = await createWorld();
  const { as } = await idle(world, "lead");
  await idle(world, "follower", "", as);
  await idle(world, "reviewer", "--profile reviewer", as);
  await idle(world, "planner", "--permissions plan", as);
  await world.ok("agent fork reviewer --name fork", as);
  const modesAfter = async (words: string) =>
    (await world.ok(`agent mode ${words}`)).agents.map(({ path, permissions }) => `${path} ${permissions}`).sort();
  const kept = ["fork read_only", "planner plan", "reviewer read_only"];
  expect(await modesAfter("lead edit")).toEqual(["follower edit", "lead edit", ...kept].sort());
  await world.ok("agent mode lead plan");
  expect(await modesAfter("lead bypass")).toEqual(["follower bypass", "lead bypass", ...kept].sort());
  expect(await modesAfter("reviewer edit")).toEqual(["reviewer edit"]);
  expect(await modesAfter("lead bypass")).toContain("reviewer edit");
});

test("it doesn't wait for a check, and holds for the retry", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const check = `test -e retried || { ${gate.prompt.replace("@sh ", "")}; touch retried; echo; echo "@write a x"; false; }`;
  await world.ok("agent run --name a --check", check, "hi");
  await gate.reached();
  await world.ok("agent mode a read_only");
  gate.open();
  expect((await world.ok("agent wait a")).turns).toMatchObject([{ retries: 1, denied: [{ tool: "edit" }] }]);
});

test.each(["claude", "codex"])(
  "the real %s goes on in the same turn, and so does the child that it was asking",
  async (provider) => {
    const world = await createWorld({ programs: [provider] });
    const gate = world.gate();
    await world.ok(
      `agent run --name parent -a ${provider}`,
      delegate(world, "agent ask -a mock --name child", gate.prompt),
    );
    await gate.reached();
    await world.untilAgent("parent", waitingFor("child"));
    await world.ok("agent mode parent read_only");
    expect((await world.ok("agent wait parent")).turns[0]).toMatchObject({
      turn_number: 1,
      text: expect.stringContaining("Your permissions were changed"),
    });
    await world.ok("agent send parent", `@write ${world.cwd}/after x`);
    gate.open();
    expect((await world.ok("agent wait child")).turns[0].status).toBe("completed");
    await world.ok("agent wait parent");
    expect(world.model.requests.at(-1)?.prompts.join()).toContain("Turn 1 of /child completed");
    expect(world.exists("after")).toBe(false);
  },
);
