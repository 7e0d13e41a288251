import { cloneAgents, withStore } from "../../support/store.js";
import { type Bench, type Figure, interleave, ms, onMachine, type Section } from "../measure.js";

const AGENTS = 100_000;
const READS = ["agent logs probe", "agent ls", "agent inspect probe", "agent wait probe", "events probe", "status"];

const part: Section = (stage) =>
  onMachine(stage, {}, (small) => onMachine(stage, {}, (large) => largeStore(small, large)));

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

export default part;
