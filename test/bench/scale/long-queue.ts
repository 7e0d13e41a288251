import { setTimeout as sleep } from "node:timers/promises";
import { type Bench, type Figure, interleave, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const part: Section = (stage) => onMachine(stage, {}, longQueue);

async function* longQueue(bench: Bench): AsyncIterable<Figure> {
  const fanOut = (count: number, ...flags: string[]) =>
    bench.exec(["orcr", "fanout", "--path", "f", "--items", "-", ...flags], "x\n".repeat(count));
  const of = (count: number) => () => fanOut(count, "-p", "{item}");
  // The machine's speed drifts over the minutes of the long run, so short ones stand on both sides of it.
  const { long, ...shorts } = await interleave(
    { first: of(200), second: of(200), long: of(2000), third: of(200), fourth: of(200) },
    { rounds: Math.ceil(ROUNDS / 30), warmUp: false, between: bench.quiet },
  );
  const short = Object.values(shorts).reduce((sum, time) => sum + time) / 4;
  const detail = `${ms(long)}; ${ms(short)}`;
  yield { what: "2,000 queued mock agents, beside 200", value: long / short, unit: "×", atMost: 11, detail };

  bench.configure({ max_live: 1 });
  await fanOut(200, "--wait", "0", "-p", "{item}\n@sleep 1h");
  await sleep(2000);
  const runners = bench.processes().filter(({ role }) => role?.startsWith("runner")).length;
  yield { what: "Processes of 199 queued agents", value: runners - 1, unit: "", atMost: 0 };
}

export default part;
