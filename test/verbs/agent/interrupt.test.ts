import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { kill } from "../../support/machine.js";
import { createWorld } from "../../support/world.js";

test("it ends the turn and its tools, and leaves the agent idle and able to resume", async () => {
  const world = await createWorld();
  // The mock leaves this tool for orcr to stop.
  const asking = world.start("agent ask --name a", "@sh trap '' TERM; exec sleep 600");
  await world.untilAgent("a", { activity: { kind: "tool" } });
  await expect.poll(() => world.processes().map(({ command }) => command)).toContain("sleep 600");
  await expectGolden(world, "agent/interrupt.json", (await world.orcr("agent interrupt a")).envelope);
  expect(world.processes().filter(({ agent }) => agent)).toEqual([]);
  expect((await asking.outcome()).error.code).toBe("agent_stopped");
  await world.fails("invalid_state", "agent interrupt a");
  expect(await world.ok("agent resume a hello")).toMatchObject({ text: "hello", continuity: "verified" });
});

test("it drops a question, and a turn that is still in the queue", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const gate = world.gate();
  await world.ok("agent ask --name asker", "@ask Go on?");
  await world.ok("agent run --name busy", gate.prompt);
  await world.ok("agent run --name queued hello");
  const interrupted = { agent: { status: "idle" }, status: "interrupted", blocked: null };
  expect(await world.ok("agent interrupt asker")).toMatchObject(interrupted);
  expect(await world.ok("agent interrupt queued")).toMatchObject({ ...interrupted, delivery: "not_sent" });
  await world.fails("invalid_state", "agent answer asker yes");
});

test("the mail of a queued turn is kept, with no process, and goes with any other that waits", async () => {
  const world = await createWorld({ config: { max_live: 1, park_after: "1ms", reap_after: "1h" } });
  await world.ok("agent ask --name a --gc auto hello");
  await world.ok("agent run --name hog", world.gate().prompt);
  await world.ok("agent send a first");
  expect((await world.orcr("agent interrupt a")).warnings).toEqual([expect.stringContaining("keeps the mail")]);
  await world.ok("agent kill hog");
  await expect.poll(async () => (await world.ok("status")).next_deadline).toBeNull();
  expect(await world.agent("a")).toMatchObject({ status: "idle", turn_count: 2 });

  await world.ok("agent run --name hog", world.gate("again").prompt);
  await world.ok("agent send a second");
  await world.ok("agent send a third");
  expect((await world.orcr("agent interrupt a")).warnings).toEqual([]);
  await world.ok("agent kill hog");
  expect((await world.ok("agent wait a")).turns[0].text).toMatch(/first.*second.*third/s);
});

test("it stops a provider that ignores it", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a", gate.prompt);
  await gate.reached();
  for (const { pid } of world.processes().filter(({ agent }) => agent === "a")) kill(pid, "SIGSTOP");
  expect(await world.ok("agent interrupt a")).toMatchObject({ status: "interrupted", native_status: "unknown" });
  expect(world.processes().filter(({ agent }) => agent)).toEqual([]);
});
