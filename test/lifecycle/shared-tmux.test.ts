import { expect, test } from "vitest";
import { createRunWorld } from "../support/runs.js";
import { createWorld, linuxTest, type World } from "../support/world.js";

const jobs = (world: World) =>
  world
    .processes()
    .map(({ command }) => command)
    .filter((command) => /^sleep 60\d$/.test(command))
    .sort();

/** The account's tmux server is one in the test's own folder. */
function withAccountsServer(world: World) {
  world.env.TMUX_TMPDIR = world.mkdir("../sockets");
  world.onCleanUp(() => world.sh("tmux kill-server"));
}

/** The agent's job and the outsider's outlive the turn and the agent. */
async function expectBothSpared(world: World, gate: ReturnType<World["gate"]>) {
  await expect.poll(() => jobs(world)).toHaveLength(2);
  gate.open();
  expect((await world.ok("agent wait a")).turns[0].stopped_processes).toEqual([]);
  await world.ok("agent kill a");
  expect(jobs(world)).toEqual(["sleep 601", "sleep 602"]);
}

test.each(["headless", "tmux"])("on %s, an agent's tmux server is its own, and ends with its turn", async (host) => {
  const world = await createWorld({ config: { host, permissions: "bypass" } });
  withAccountsServer(world);
  const [a, b] = [world.gate("a"), world.gate("b")];
  await world.ok("agent run --name a", `@sh tmux new -d 'exec sleep 601'\n${a.prompt}`);
  await a.reached();
  await world.sh("tmux new -d 'exec sleep 602'");
  await world.ok("agent run --name b", `@sh tmux new -d 'exec sleep 603'\n${b.prompt}`);
  await expect.poll(() => jobs(world)).toEqual(["sleep 601", "sleep 602", "sleep 603"]);

  a.open();
  const [{ stopped_processes }] = (await world.ok("agent wait a")).turns;
  expect(stopped_processes.map(({ command }) => command)).toEqual(["tmux new -d exec sleep 601", "sleep 601"]);
  await expect.poll(() => jobs(world)).toEqual(["sleep 602", "sleep 603"]);
});

test("the account's server is never stopped, though an agent was told to use it and started it", async () => {
  const world = await createWorld({ config: { permissions: "bypass" } });
  withAccountsServer(world);
  const gate = world.gate();
  const prompt = `@sh tmux new -d 'exec sleep 601'\n${gate.prompt}`;
  await world.ok(`agent run --name a --env TMUX_TMPDIR=${world.env.TMUX_TMPDIR}`, prompt);
  await gate.reached();
  await world.sh("tmux new-window 'exec sleep 602'");
  await expectBothSpared(world, gate);
});

test.each(["tmux -S ~/shared", "TMUX=~/shared,0,0 tmux"])(
  "nor is one that others may use too, as after %s",
  async (tmux) => {
    const world = await createWorld({ config: { permissions: "bypass" } });
    world.onCleanUp(() => world.sh("tmux -S ~/shared kill-server"));
    const gate = world.gate();
    await world.ok("agent run --name a", `@sh ${tmux} new -d 'exec sleep 601'\n${gate.prompt}`);
    await gate.reached();
    await world.sh("tmux -S ~/shared new-window 'exec sleep 602'");
    await expectBothSpared(world, gate);
  },
);

linuxTest("nor is it when a workflow started it", async () => {
  const world = await createRunWorld();
  withAccountsServer(world);
  world.save("w", "tmux new -d 'exec sleep 601'; setsid sleep 602 >/dev/null 2>&1 &");
  await world.ok("workflow run w");
  await expect.poll(() => world.processes().filter(({ role }) => role)).toEqual([]);
  expect(jobs(world)).toEqual(["sleep 601"]);
});
