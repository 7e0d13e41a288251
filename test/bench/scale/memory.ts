import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Bench, type Figure, median, onMachine, type Section } from "../measure.js";

const part: Section = (stage) => onMachine(stage, { programs: ["claude"] }, memory);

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

export default part;
