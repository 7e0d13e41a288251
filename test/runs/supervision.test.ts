import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { at, createRunWorld, type RunWorld } from "../support/runs.js";

async function startBusyRun(flags = "") {
  const world = await createRunWorld();
  const gate = world.gate();
  world.save("w", `orcr agent ask --name a '${gate.prompt}'`);
  const caller = world.start(`workflow run w ${flags}`);
  await gate.reached();
  return { world, gate, caller };
}

function signalSupervisor(world: RunWorld, signal: NodeJS.Signals) {
  const supervisors = world.processes().filter(({ role }) => role?.startsWith("supervisor:"));
  expect(supervisors).toHaveLength(1);
  kill(supervisors[0].pid, signal);
}

test("a dead supervisor is noticed with no further command, and its command and agents are stopped", async () => {
  const { world } = await startBusyRun("--detach");
  signalSupervisor(world, "SIGKILL");
  await expect.poll(() => world.processes().filter(({ role }) => !role?.startsWith("alarm"))).toEqual([]);
  expect(await world.inspect("w")).toMatchObject({ run: { status: "lost" }, steps: [{ status: "interrupted" }] });
});

test("whoever waits hears of a dead supervisor", async () => {
  const { world, caller } = await startBusyRun();
  signalSupervisor(world, "SIGKILL");
  expect((await caller.outcome()).error).toMatchObject({ code: "run_failed", details: { status: "lost" } });
});

test("a supervisor that is told to end, as at a shutdown, pauses its run", async () => {
  const { world, caller } = await startBusyRun();
  signalSupervisor(world, "SIGTERM");
  expect((await caller.outcome()).result.run.status).toBe("paused");
});

test("a supervisor that is stuck is replaced, so the run's timeout holds", async () => {
  const { world, caller } = await startBusyRun("--timeout 1h");
  signalSupervisor(world, "SIGSTOP");
  for (const minutes of [61, 62])
    await world.ok("workflow ls", at(world, new Date(Date.now() + minutes * 60_000).toISOString()));
  expect((await caller.outcome()).result).toMatchObject({
    run: { status: "timed_out" },
    steps: [{ status: expect.stringMatching(/killed|interrupted/) }],
  });
});

test("a run outlives a caller that is killed", async () => {
  const { world, gate, caller } = await startBusyRun();
  caller.child.kill("SIGKILL");
  await caller.done;
  gate.open();
  expect((await world.ok("workflow wait w")).run.executions).toBe(1);
});

test("an agent that waits for a workflow lends it its slot", async () => {
  const world = await createRunWorld({ config: { max_live: 1 } });
  const { text } = await world.ok(
    "agent ask --permissions bypass",
    "@sh orcr workflow run w -- orcr agent ask hello | jq -r .result.run.status",
  );
  expect(text).toBe("completed");
});

test("a confined agent can't run, resume, schedule or stop a command", async () => {
  const world = await createRunWorld();
  await world.orcr("workflow run w -- false");
  await world.ok("loop create l @yearly -- touch ran");
  await world.ok("agent ask --name confined --permissions edit --gc never hello");
  const confined = await world.as("confined");
  const commands = [
    ...["run w -- touch ran", "resume w", "pause w", "stop w"].map((verb) => `workflow ${verb}`),
    ...["create m @daily -- true", "run start l", "run stop l", "pause l", "resume l", "rm l"].map(
      (verb) => `loop ${verb}`,
    ),
    ...["--install", "--uninstall"].map((flag) => `tick ${flag}`),
  ];
  for (const command of commands) await world.fails("not_permitted", command, confined);
  expect((await world.ok("workflow ls", confined)).runs).toMatchObject([{ status: "failed", executions: 1 }]);
});
