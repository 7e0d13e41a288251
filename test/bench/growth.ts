import { type Figure, ms, ROUNDS } from "./measure.js";

/** Does some work at this size, and gives the time of each of its steps in ms. `{}` in a name stands for the size. */
type Work = (size: number) => Promise<Record<string, number>>;

/** SIZE=0.1 tries the parts that compare two sizes at a tenth of theirs. */
export const SIZE = Number(process.env.SIZE ?? 1);

/** Compares each step at a size with the same at a tenth of it, which runs before and after, as the machine drifts. */
export async function* growth(fullSize: number, work: Work): AsyncIterable<Figure> {
  const small = Math.ceil((fullSize * SIZE) / 10);
  const [smalls, larges] = [[await work(small)], [] as Record<string, number>[]];
  for (let round = 0; round < ROUNDS / 30; round++) {
    larges.push(await work(small * 10));
    smalls.push(await work(small));
  }
  for (const step of Object.keys(smalls[0])) {
    const [short, long] = [smalls, larges].map((runs) => runs.reduce((sum, run) => sum + run[step], 0) / runs.length);
    const what = `${step.replace("{}", (small * 10).toLocaleString("en"))}, beside ${small.toLocaleString("en")}`;
    yield { what, value: long / short, unit: "×", atMost: 10, detail: `${ms(long)}; ${ms(short)}` };
  }
}

/** How long it takes. Its result must have `expected` of what `count` counts, or the time would mean nothing. */
export async function timed<Result>(work: () => Promise<Result>, count: (result: Result) => number, expected: number) {
  const start = performance.now();
  const result = await work();
  const time = performance.now() - start;
  if (count(result) !== expected) throw new Error(`Expected ${expected}: ${JSON.stringify(result).slice(0, 2000)}`);
  return time;
}

/** A shell command that writes this many small files into one folder. */
export const writeFiles = (count: number, folder: string) =>
  `mkdir -p ${folder} && seq ${count} | split -l1 -a5 - ${folder}/file-`;

export const COMMIT = "git init -q && git add -A && git -c user.name=a -c user.email=a@b -c gc.auto=0 commit -qm a";
