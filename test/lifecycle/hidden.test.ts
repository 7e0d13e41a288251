import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { createRunWorld } from "../support/runs.js";
import { createWorld, type World } from "../support/world.js";

// These processes show no launch token: on macOS because they are Apple's, and on Linux because they have cleared it.

const HIDDEN = 'exec env -i HOME="$HOME" /bin/sleep 601';
const hidden = (world: World) => world.processes().filter(({ command }) => command === "/bin/sleep 601");
const withRole = (world: World, name: string) => world.processes().filter(({ role }) => role?.startsWith(name));
const records = (world: World) => world.names("../.orcr/processes");
const isRecorded = (world: World) => records(world).some((name) => name.startsWith(`${hidden(world)[0]?.pid} `));
const started = (world: World) => expect.poll(() => isRecorded(world)).toBe(true);

test.each(["its agent", "its runner"])(
  "a check is stopped when %s is killed, and no record is left",
  async (victim) => {
    const world = await createWorld();
    await world.ok("agent run --name a hello --check", HIDDEN);
    await started(world);
    if (victim === "its agent") await world.ok("agent kill a");
    else kill(withRole(world, "runner")[0].pid);
    await world.orcr("agent wait a");
    await expect.poll(() => hidden(world)).toEqual([]);
    await expect.poll(() => records(world)).toEqual([]);
  },
);

test("a provider that never answers is stopped when its runner is killed", async () => {
  const world = await createWorld({ config: { providers: { mock: { command: ["sh", "-c", HIDDEN] } } } });
  await world.ok("agent run --name a hello");
  await started(world);
  kill(withRole(world, "runner")[0].pid);
  await world.fails("agent_lost", "agent wait a");
  expect(hidden(world)).toEqual([]);
});

test("a tool call that has lasted is stopped when its provider and its runner are killed", async () => {
  const world = await createWorld();
  await world.ok("agent run --name a", `@sh ${HIDDEN}`);
  await started(world);
  for (const { pid, command } of world.processes()) if (/(runner|mock)\.cjs/.test(command)) kill(pid);
  await world.fails("agent_lost", "agent wait a");
  expect(hidden(world)).toEqual([]);
});

test("a workflow's command is stopped when its supervisor is killed", async () => {
  const world = await createRunWorld();
  world.save("w", HIDDEN);
  const running = world.start("workflow run w");
  await started(world);
  kill(withRole(world, "supervisor")[0].pid);
  await running.done;
  await expect.poll(() => hidden(world)).toEqual([]);
});

test("a kept process is stopped with its agent, and listed without the arguments that might be secrets", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok(
    "agent run --name a --permissions bypass --keep-processes",
    `@sh (${HIDDEN}) >/dev/null & ${gate.prompt.slice(4)}`,
  );
  await started(world);
  gate.open();
  await world.ok("agent wait a");
  await expect.poll(() => withRole(world, "runner")).toEqual([]);
  const [{ pid }] = hidden(world);
  await world.ok("agent kill a");
  expect(hidden(world)).toEqual([]);
  const { events } = await world.ok("agent inspect a");
  expect(events.findLast(({ type }) => type === "stopped").data.processes).toEqual([{ pid, command: "/bin/sleep" }]);
});

test("a record never stands for a later process with the same pid, and a tick deletes it", async () => {
  const world = await createWorld();
  const bystander = world.run(["/bin/sleep", "600"]);
  world.onCleanUp(() => bystander.child.kill());
  await world.ok("agent run --name a hello --check", HIDDEN);
  await started(world);
  const [, , variable] = records(world)[0].split(" ");
  for (const mark of [variable, "ORCR_LAUNCH=gone"])
    world.write(`../.orcr/processes/${bystander.child.pid} 1 ${mark}`, "");
  await world.ok("agent kill a");
  await world.ok("tick");
  await expect.poll(() => records(world)).toEqual([]);
  expect(world.processes().map(({ pid }) => pid)).toContain(bystander.child.pid);
});

test("verbs keep the one alarm, and the last agent takes it along", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a --gc auto hello");
  await expect.poll(() => withRole(world, "runner")).toEqual([]);
  await world.ok("tick");
  const shells = () => withRole(world, "alarm").filter(({ command }) => command.startsWith("/bin/sh"));
  for (let verbs = 0; verbs < 3; verbs++) await world.ok("agent ls");
  await expect.poll(shells).toHaveLength(1);
  await world.ok("agent kill a");
  await expect.poll(world.processes).toEqual([]);
});
