import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { cloneAgents } from "../../support/store.js";
import { openTerminal, untilShown } from "../../support/terminal.js";
import { type Bench, type Figure, interleave, ms, onMachine, type Section } from "../measure.js";

const AGENTS = 1000;
const WORKING = 25;
const IDLE_MS = 20_000;

const top: Section = (stage) =>
  onMachine(stage, {}, async function* (bench) {
    await bench.orcr(
      "agent ask --gc never --name first",
      "Review this file — and say what is wrong with it. ".repeat(4),
    );
    await bench.quiet();
    cloneAgents(bench, AGENTS - 1);
    const terminal = await openTerminal(bench, { width: 160, height: 50 });
    await terminal.enter("orcr top");
    await untilShown(terminal, `${AGENTS} idle`);
    yield await idleCpu(bench, `${AGENTS} idle agents, whose ages tick each second`);

    const { N, once } = await interleave({ N: bench.node, once: () => bench.exec(["orcr", "top", "--once"]) });
    yield { what: `\`top --once\`, ${AGENTS} agents`, value: once / N, unit: "N", detail: `${ms(once)}; N ${ms(N)}` };

    for (let count = 0; count < WORKING; count++) await bench.orcr("agent run --path", `busy/${count}`, "@sleep 1h");
    await untilShown(terminal, `${WORKING} working`);
    yield await idleCpu(bench, `${WORKING} more in a long tool call`);
  });

async function idleCpu(bench: Bench, among: string): Promise<Figure> {
  const pid = bench.processes().find(({ command }) => /^node .*orcr top$/.test(command))?.pid;
  const spentMs = () => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15);
    return (Number(user) + Number(system)) * 10;
  };
  // V8 compiles and collects for a moment after any burst of work.
  await sleep(10_000);
  const before = spentMs();
  await sleep(IDLE_MS);
  const spent = spentMs() - before;
  const detail = `${spent} ms in ${IDLE_MS / 1000} s`;
  return { what: `\`top\` at rest: ${among}`, value: (100 * spent) / IDLE_MS, unit: "% CPU", atMost: 1, detail };
}

export default top;
