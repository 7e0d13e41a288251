import { expect } from "vitest";
import { expectGolden } from "./golden.js";
import { cutPower, type MachineOptions } from "./machine.js";
import { BY_VERB, createWorld, type World } from "./world.js";

export type RunWorld = Awaited<ReturnType<typeof createRunWorld>>;

/** A world whose loops are removed, and whose runs are stopped, after the test. */
export async function createRunWorld(options?: MachineOptions) {
  const world = await createWorld(options);
  world.onCleanUp(async () => {
    if (world.processes().length === 0) return;
    for (const { name } of (await world.ok("loop ls")).loops) await world.ok("loop rm", name);
    for (const { ref } of (await world.ok("workflow ls --status queued,running")).runs)
      await world.orcr("workflow stop", ref);
  });
  const inspect = (run: string) => world.ok("workflow inspect", run);
  return {
    ...world,
    inspect,
    /** Saves a bash script, which stops at its first failure, as the workflow `name`. */
    save: (name: string, script: string) => world.write(`.orcr/workflows/${name}.sh`, `set -euo pipefail\n${script}\n`),
    /** A loop for 09:00 UTC each day, made at the start of 2071. Only a verb that runs `at` that year finds it due. */
    createDaily: async (words: string, ...rest: string[]) => {
      const [name, ...flags] = words.split(" ");
      const when = at(world, "2071-01-01T00:00Z");
      return (await world.ok("loop create", name, "0 9 * * *", "--tz", "UTC", ...flags, ...rest, when)).loop;
    },
    /** The paths of the runs that a tick at this time starts. */
    tickAt: async (time: string): Promise<string[]> => (await world.ok("tick", at(world, time))).started,
    loop: async (name: string) => (await world.ok("loop ls")).loops.find((one: { name: string }) => one.name === name),
    untilRun: (run: string, fields: object) =>
      expect.poll(async () => (await world.orcr("workflow inspect", run)).result?.run, BY_VERB).toMatchObject(fields),
    /** A gate as a line of shell. */
    shellGate(name = "gate") {
      const gate = world.gate(name);
      return { ...gate, line: gate.prompt.replace("@sh ", "") };
    },
    /** With runs' random names masked. */
    golden(name: string, output: string | object) {
      const text = typeof output === "string" ? output : `${JSON.stringify(output, null, 2)}\n`;
      return expectGolden(world, name, text.replace(/\/r[a-z0-9]{5}(?![\w.-])/g, "/<run>"));
    },
  };
}

/** Cuts the power, and waits until no process is left. */
export async function killEverything(world: Pick<World, "processes">) {
  cutPower(world);
  await expect.poll(world.processes).toEqual([]);
}

/** Options for a verb whose clock stands at `time` when it starts. The processes that it detaches keep the real one. */
export function at(world: Pick<World, "write">, time: string) {
  const clock = `const now = Date.now, shift = Date.parse("${time}") - now(); Date.now = () => now() + shift;`;
  return { env: { NODE_OPTIONS: `--require ${world.write(`../clocks/${Date.parse(time)}.cjs`, clock)}` } };
}
