import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Home } from "../../src/os/home.js";
import { ProcessFamily } from "../../src/os/processes/family.js";
import { readProcessTable } from "../../src/os/processes/table.js";
import { kill } from "../support/machine.js";
import { createWorld } from "../support/world.js";
import { wrapped } from "../support/wrapped.js";

// Each orphan here has no launch token, and is the last of its session, as Claude's trial of bubblewrap can be.

/** Returns once the orphan has lost its environment. */
const ORPHAN = `env -i HOME="$HOME" /bin/sh -c '/bin/sleep 605 >/dev/null 2>&1 </dev/null &'`;

test("what a provider starts as it exits is stopped", async () => {
  const world = await wrapped("claude", `claude "$@"; ${ORPHAN}`);
  await world.ok("agent ask hello");
  await expect.poll(world.processes).toEqual([]);
});

test("so is what it leaves when it is asked for its version", async () => {
  const world = await wrapped("claude", `${ORPHAN}; exec claude "$@"`);
  await world.ok("providers claude");
  expect(world.processes()).toEqual([]);
});

test("so is what a check leaves", async () => {
  const world = await createWorld();
  await world.ok("agent ask -a mock hello --check", ORPHAN);
  await expect.poll(world.processes).toEqual([]);
});

test("so is what a process starts when it is told to stop", async () => {
  const env = { HOME: randomUUID(), MARK: randomUUID() };
  const left = () => readProcessTable().filter(({ environment }) => environment.includes(`HOME=${env.HOME}`));
  onTestFinished(() => {
    for (const { pid } of left()) kill(pid);
  });
  // With exec, no process that has the mark is ever beside the orphan.
  const script = `leave() { exec /usr/bin/${ORPHAN}; }; trap leave TERM; echo ready; read _`;
  await once(spawn("/bin/sh", ["-c", script], { env, detached: true }).stdout, "data");
  expect(await new ProcessFamily(new Home(env), env.MARK, { variable: "MARK" }).stop()).toBe(true);
  expect(left()).toEqual([]);
});
