import { setTimeout as sleep } from "node:timers/promises";
import { type Bench, type Figure, interleave, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const part: Section = (stage) => onMachine(stage, {}, longQueue);

async function* longQueue(bench: Bench): AsyncIterable<Figure> {
  const fanOut = (count: number, ...flags: string[]) =>
    bench.exec(["orcr", "fanout", "--path", "f", "--items", "-", ...flags], "x\n".repeat(count));
  const of = (count: number) => () => fanOut(count, "-p", "{item}");
  // The machine's speed drifts over the minutes of the long run, so short ones stand on both sides of it.
  const { first, long, second } = await interleave(
    { first: of(100), long: of(1000), second: of(100) },
    { rounds: Math.ceil(ROUNDS / 30), warmUp: false, between: bench.quiet },
  );
  const short = (first + second) / 2;
  const detail = `${ms(long)}; ${ms(short)}`;
  yield { what: "1,000 queued mock agents, beside 100", value: long / short, unit: "×", atMost: 11, detail };

  bench.configure({ max_live: 1 });
  await fanOut(200, "--wait", "0", "-p", "{item}\n@sleep 1h");
  await sleep(2000);
  const runners = bench.processes().filter(({ role }) => role?.startsWith("runner")).length;
  yield { what: "Processes of 199 queued agents", value: runners - 1, unit: "", atMost: 0 };
}

export default part;
