import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";
import { createCheckout, NOTHING } from "../../worktrees/checkout.js";

test("it deletes an ended agent with its descendants, wherever their paths are", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path review/auth", "@sh orcr agent ask --path /elsewhere/child hi >/dev/null");
  await world.ok("agent ask --path review/other", "hi");
  const { envelope, result } = await world.orcr("agent rm review/auth");
  await expectGolden(world, "agent/rm.json", envelope);
  expect(result.agents.filter(({ data_dir }) => world.exists(data_dir))).toEqual([]);
  const { events } = await world.ok("events --since 0");
  expect(new Set(events.map(({ path }) => path))).toEqual(new Set(["review/other"]));
  expect(world.exists((await world.agent("review/other")).data_dir)).toBe(true);
  await world.fails("not_found", "agent rm review/auth");
});

test("one live agent among them, or below them, keeps all", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name done", "hi");
  await world.fails("agent_failed", "agent ask --name p", "@sh orcr agent run --name c --detach '@sleep 1h'\n@fail no");
  const { error } = await world.fails("invalid_state", "agent rm done p");
  expect((await world.ok("agent ls --all")).agents).toHaveLength(3);
  await world.ok(error.hint.replace(/.*orcr /, ""));
  expect((await world.ok("agent rm done p c")).agents).toHaveLength(3);
});

test("a path's earlier agent stays, and so does an agent whose path leads through the deleted one's data", async () => {
  const world = await createWorld();
  const earlier = (await world.ok("agent ask --name a", "hi")).agent;
  const { id } = (await world.ok("agent ask --name a", "hi")).agent;
  const inner = (await world.ok(`agent ask --path a/${id}/inner`, "hi")).agent;
  expect((await world.ok("agent rm a")).agents).toMatchObject([{ id }]);
  expect([earlier, inner].map(({ data_dir }) => world.exists(data_dir))).toEqual([true, true]);
});

test("a confined agent can't delete one with more rights", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name free", "hi");
  await world.ok("agent ask --name confined --gc never --permissions edit", "hi");
  await world.fails("not_permitted", "agent rm free", await world.as("confined"));
});

test("--force gives up the work of all or of none, and never that of a live agent or a locked worktree", async () => {
  const world = await createCheckout();
  await world.work("a", "touch a x.log; git add a; git commit -qm own; mkdir d; touch d/b; chmod 500 d");
  await world.work("b", "touch b", "--gc never");
  await world.fails("invalid_state", "agent rm --force a b");
  const [{ worktree }] = (await world.ok("agent kill b")).agents;
  await world.git(`worktree lock ${worktree.path}`);
  const { error } = await world.fails("invalid_state", "agent rm --force a b");
  expect(error.message).toContain("is locked");
  expect(await world.leftovers()).toMatchObject({ registered: 2, folders: 2 });
  await world.script(error.hint.split("`")[1]);
  expect((await world.ok("agent rm --force a b")).agents).toHaveLength(2);
  expect(await world.leftovers()).toEqual(NOTHING);
});
