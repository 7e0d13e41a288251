import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { withStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

const runnersOf = (world: World) => world.processes().filter(({ role }) => role?.startsWith("runner"));
const stderrFilesOf = (world: World) => world.names("../.orcr/stderr");

/** Starts an `ask` that waits for its prompt, and so far has only its spare runner. */
async function askSlowly(world: World) {
  const asking = world.start("agent ask --prompt-file -");
  await expect.poll(() => runnersOf(world).map(({ command }) => command.includes("runner.cjs"))).toEqual([true]);
  return { ...asking, spare: runnersOf(world)[0] };
}

test("the runner that an ask starts ahead serves its turn", async () => {
  const world = await createWorld();
  const { child, outcome, spare } = await askSlowly(world);
  child.stdin.end("@say pong");
  expect((await outcome()).result.text).toBe("pong");
  const attempts = withStore(world, (store) => store.prepare("SELECT id, pid, launches FROM attempts").all());
  expect(attempts).toEqual([{ id: spare.role.replace("runner:", ""), pid: spare.pid, launches: 1 }]);
});

test("it exits if the turn is queued, the call is refused or its verb is killed", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const gate = world.gate();
  const killed = await askSlowly(world);
  killed.child.kill("SIGKILL");
  await expect.poll(() => runnersOf(world)).toEqual([]);
  await world.ok("tick");
  await world.fails("usage", "agent ask --no-such-flag");
  expect(stderrFilesOf(world)).toEqual([]);

  await world.ok("agent run", gate.prompt);
  await gate.reached();
  const queued = world.start("agent ask --name second", "@say pong");
  await world.untilAgent("second", { status: "queued" });
  await expect.poll(() => [runnersOf(world).length, stderrFilesOf(world).length]).toEqual([1, 1]);
  gate.open();
  expect((await queued.outcome()).result.text).toBe("pong");
});

test("one that has died is replaced", async () => {
  const world = await createWorld();
  const { child, outcome, spare } = await askSlowly(world);
  kill(spare.pid);
  child.stdin.end("@say pong");
  expect((await outcome()).result.text).toBe("pong");
});

test("a refused ask creates no ORCR_HOME, and no code cache for runners", async () => {
  const world = await createWorld({ newHome: true });
  await world.fails("usage", "agent ask --no-such-flag");
  expect(world.exists(world.orcrHome)).toBe(false);
  await world.ok("agent ls");
  await world.fails("usage", "agent ask --no-such-flag");
  await expect.poll(() => runnersOf(world)).toEqual([]);
  const cached = world.names(`../.orcr/cache/code/${world.names("../.orcr/cache/code")[0]}`);
  expect(cached.filter((name) => name.startsWith("orcr.js"))).toEqual(["orcr.js agent ask failed", "orcr.js agent ls"]);
  expect(cached.filter((name) => name.startsWith("runner"))).toEqual([]);
});
