import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../../src/contract/limits.js";
import { cloneAgents, withStore } from "../../support/store.js";
import { type Bench, type Figure, interleave, median, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const AGENTS = 100_000;
const READS = ["agent logs probe", "agent ls", "agent inspect probe", "agent wait probe", "events probe", "status"];

const scale: Section = async function* (stage) {
  yield* onMachine(stage, {}, (small) => onMachine(stage, {}, (large) => largeStore(small, large)));
  yield* onMachine(stage, {}, longQueue);
  yield* onMachine(stage, {}, largestTeam);
  yield* onMachine(stage, { programs: ["claude"] }, memory);
};

async function* largeStore(small: Bench, large: Bench): AsyncIterable<Figure> {
  await large.orcr("agent ask", "@sh true\n@sh true\ndone");
  await large.quiet();
  cloneAgents(large, AGENTS - 1);
  const events = withStore(large, (store) => store.prepare("SELECT count(*) FROM events").pluck().get());
  for (const bench of [small, large]) await bench.orcr("agent ask --gc never --name probe hello");
  for (const verb of READS) {
    const times = await interleave({ few: () => small.orcr(verb), many: () => large.orcr(verb) });
    const what = `\`${verb.replace(" probe", "")}\` among ${AGENTS} agents and ${events} events, beside a new store`;
    const detail = `${ms(times.many)}; ${ms(times.few)}`;
    yield { what, value: times.many / times.few, unit: "×", atMost: 1.1, detail };
  }
  const { N, search } = await interleave({ N: large.node, search: () => large.orcr("events */agent_7") });
  yield { what: "`events '*/NAME'` on that store", value: search / N, unit: "N", detail: `${ms(search)}; N ${ms(N)}` };
}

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

async function* memory(bench: Bench): AsyncIterable<Figure> {
  await bench.orcr("agent ask hello");
  await bench.quiet();
  for (let count = 0; count < 5; count++) await bench.orcr("agent run --gc immediate", "@sleep 15s\ndone");
  await sleep(8000);
  const usage = bench
    .processes()
    .filter(({ role }) => role?.startsWith("runner"))
    .map(({ pid }) => readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"));
  const megabytes = (...fields: string[]) =>
    median(usage.map((text) => fields.reduce((sum, field) => sum + kilobytes(text, field), 0))) / 1024;
  const what = "A runner, with a Claude turn in flight";
  yield { what: `${what}: private memory`, value: megabytes("Private_Clean", "Private_Dirty"), unit: "MB", atMost: 20 };
  yield { what: `${what}: RSS`, value: megabytes("Rss"), unit: "MB", atMost: 65 };
  await bench.orcr("agent wait /**");
  await sleep(2000);
  yield { what: "Processes at rest", value: bench.processes().length, unit: "", atMost: 0 };
}

function kilobytes(rollup: string, field: string) {
  return Number(new RegExp(`^${field}: +(\\d+)`, "m").exec(rollup)?.[1]);
}

export default scale;
