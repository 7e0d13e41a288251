import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../../src/contract/limits.js";
import { withStore } from "../../support/store.js";
import { type Bench, type Figure, median, ms, onMachine, type Section } from "../measure.js";

const part: Section = (stage) => onMachine(stage, {}, largestTeam);

async function* largestTeam(bench: Bench): AsyncIterable<Figure> {
  bench.configure({ max_live: 2 });
  await bench.orcr("tick");
  const fanOut = ["fanout", "--path", "f", "--items", "-", "--wait", "0", "-p", "{item}\n@sleep 1h"];
  for (const words of [fanOut, ["agent", "kill", "f/*"]]) {
    const start = performance.now();
    const waits = await waitsBeside(bench, bench.exec(["orcr", ...words], "x\n".repeat(LIMITS.items)));
    const what = `The longest wait of another write, beside a \`${words === fanOut ? "fanout" : "kill"}\` of ${LIMITS.items}`;
    const detail = `${ms(median(waits))} of ${waits.length} writes; the verb ${ms(performance.now() - start)}`;
    yield { what, value: Math.max(...waits), unit: "ms", atMost: 1000, detail };
  }
}

/** Takes the store's write lock again and again while `work` goes on, and gives how long it waited each time. */
async function waitsBeside(bench: Bench, work: Promise<unknown>) {
  const waits: number[] = [];
  const over = work.then(() => true);
  while (!(await Promise.race([over, sleep(Math.random() * 100, false)]))) {
    const start = performance.now();
    withStore(bench, (store) => store.exec("BEGIN IMMEDIATE; COMMIT"));
    waits.push(performance.now() - start);
  }
  return waits;
}

export default part;
