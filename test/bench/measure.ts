import { createMachine, type Machine, type MachineOptions } from "../support/machine.js";

/** One line of the report. A ratio compares things that were measured in the same rounds. */
export interface Figure {
  what: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
  /** The raw numbers behind it. */
  detail?: string;
}

/** A file of the benchmark. `stage` is a fresh build, for `onMachine`. */
export type Section = (stage: string) => AsyncIterable<Figure>;

export const ROUNDS = Number(process.env.ROUNDS ?? 30);

/** Gives its own time in ms if only a part of it counts. */
type Contender = () => Promise<unknown>;

/**
 * Runs the contenders in turn, round after round, so that a noisy moment hits them all, and gives their medians in
 * ms. A round before them warms the caches. `between` runs, untimed, after each.
 */
export async function interleave<Name extends string>(
  contenders: Record<Name, Contender>,
  { rounds = ROUNDS, warmUp = true, between = async () => {} } = {},
) {
  const entries = Object.entries<Contender>(contenders).map(([name, run]) => ({ name, run, times: [] as number[] }));
  for (let round = warmUp ? 0 : 1; round <= rounds; round++) {
    for (const { run, times } of entries) {
      const start = performance.now();
      const own = await run();
      if (round > 0) times.push(typeof own === "number" ? own : performance.now() - start);
      await between();
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export const ms = (time: number) => `${time.toFixed(time < 100 ? 1 : 0)} ms`;

export type Bench = ReturnType<typeof benchOn>;

/** Runs a part of a section on a machine of its own. */
export async function* onMachine(
  stage: string,
  options: MachineOptions,
  part: (bench: Bench) => AsyncIterable<Figure>,
) {
  const machine = await createMachine(stage, options);
  try {
    yield* part(benchOn(machine));
  } finally {
    machine.destroy();
  }
}

function benchOn(machine: Machine) {
  /** Its stdout. A failure would make any time meaningless, so it throws. */
  async function exec(argv: string[], input = "") {
    const { code, stdout, stderr } = await machine.run(argv, { input }).done;
    if (code !== 0) throw new Error(`${argv.join(" ")} exited with ${code}: ${stderr}${stdout.slice(0, 2000)}`);
    return stdout;
  }
  return {
    ...machine,
    exec,
    /** N. */
    node: () => exec(["node", "-e", "0"]),
    orcr: async (words: string, ...rest: string[]) =>
      JSON.parse(await exec(["orcr", ...words.split(" "), ...rest])).result,
    /** Waits until all but `staying` runners have cleaned up, so that the next contender has the machine to itself. */
    async quiet(staying = 0) {
      while (machine.processes().filter(({ role }) => role?.startsWith("runner")).length > staying)
        await new Promise((go) => setTimeout(go, 20));
    },
  };
}
