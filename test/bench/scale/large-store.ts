import { cloneAgents, editStore, withStore } from "../../support/store.js";
import { type Bench, type Figure, interleave, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const AGENTS = 100_000;
const READS = [
  ...["agent logs probe", "agent ls", "agent inspect probe", "agent wait probe", "events probe", "status"],
  ...["events **/probe", "agent ls --all **/probe"],
  ...["usage probe", "usage **/probe", "usage probe --by day", "usage --since 1h", "usage --since 1h --by path"],
];
const GROUPINGS = ["provider", "model", "path", "day"];
const HALF = { rounds: Math.ceil(ROUNDS / 2) };
const FEW = { rounds: Math.ceil(ROUNDS / 10) };

const part: Section = (stage) =>
  onMachine(stage, {}, (small) => onMachine(stage, {}, (large) => largeStore(small, large)));

async function* largeStore(small: Bench, large: Bench): AsyncIterable<Figure> {
  await large.orcr("agent ask", "@sh true\n@sh true\ndone");
  await large.quiet();
  cloneAgents(large, AGENTS - 1);
  editStore(large, "UPDATE nodes SET path = 'team/old/' || ordinal WHERE ordinal > 1000 AND ordinal <= 3000");
  fillLedger(large, AGENTS);
  const events = withStore(large, (store) => store.prepare("SELECT count(*) FROM events").pluck().get());
  for (const bench of [small, large]) await bench.orcr("agent ask --gc never --name probe hello");
  for (const verb of READS) {
    const times = await interleave({ few: () => small.orcr(verb), many: () => large.orcr(verb) }, HALF);
    const what = `\`${verb.replace("probe", "NAME")}\` among ${AGENTS} agents and ${events} events, beside a new store`;
    const detail = `${ms(times.many)}; ${ms(times.few)}`;
    yield { what, value: times.many / times.few, unit: "×", atMost: 1.1, detail };
  }
  yield* searches(large);
  fillLedger(small, AGENTS / 10);
  for (const verb of GROUPINGS.map((by) => `usage --by ${by}`).concat("usage group_*/* --by day")) {
    const { few, many } = await interleave({ few: () => small.orcr(verb), many: () => large.orcr(verb) }, FEW);
    const what = `\`${verb}\` over ${AGENTS} turns, beside ${AGENTS / 10}`;
    yield { what, value: many / few, unit: "×", atMost: 10, detail: `${ms(many)}; ${ms(few)}` };
  }
}

/** Each lists 1,000 events at most, so it stands beside the newest 1,000 of the whole log. */
async function* searches(large: Bench): AsyncIterable<Figure> {
  const patterns = { "*/agent_7": "one old agent", "*p_7/*": "100 old agents", "**/old/*": "2,000 old agents" };
  for (const [pattern, matched] of Object.entries(patterns)) {
    const contenders = { all: () => large.orcr("events"), some: () => large.orcr("events", pattern) };
    const { all, some } = await interleave(contenders, HALF);
    const what = `\`events '${pattern}'\`, which matches ${matched}, beside \`events\``;
    yield { what, value: some / all, unit: "×", atMost: 2, detail: `${ms(some)}; ${ms(all)}` };
  }
}

/** Adds a turn for each of the paths that `cloneAgents` gives, spread over a year that ended yesterday. */
function fillLedger(bench: Bench, count: number) {
  editStore(
    bench,
    `WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter LIMIT ${count})
    INSERT INTO ledger SELECT 'attempt ' || n, -n, (unixepoch('now', '-366 days') + n * 365 * 86400 / ${count}) * 1000,
      'group_' || (n / 100) || '/agent_' || n, 'provider_' || (n % 3), 'model_' || (n % 7), 1000, 0, 100, 0.01, 0 FROM counter`,
  );
}

export default part;
