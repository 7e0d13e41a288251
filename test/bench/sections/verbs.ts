import { readFileSync } from "node:fs";
import { interleave, ms, onMachine, type Section } from "../measure.js";

const verbs: Section = (stage) =>
  onMachine(stage, {}, async function* (bench) {
    const { orcr, node, quiet } = bench;
    for (let count = 0; count < 5; count++) await orcr("agent ask --gc never --name", `idle_${count}`, "hello");
    await quiet();
    const { N, ...reads } = await interleave({
      N: node,
      "agent ls": () => orcr("agent ls"),
      "agent inspect": () => orcr("agent inspect idle_0"),
      status: () => orcr("status"),
    });
    for (const [verb, time] of Object.entries(reads)) {
      yield { what: `\`${verb}\``, value: time / N, unit: "N", atMost: 2, detail: `${ms(time)}; N ${ms(N)}` };
    }

    const woken = await interleave(
      {
        N: node,
        async wake() {
          const { agent } = await orcr("agent run --gc immediate", "@sleep 300ms");
          const waiter = bench.run(["orcr", "agent", "wait", agent.id]);
          const printed = new Promise<number>((resolve) => waiter.child.stdout.once("data", () => resolve(Date.now())));
          const { agent: ended } = JSON.parse((await waiter.done).stdout).result.turns[0];
          // The provider's own last line, which it writes before it tells orcr.
          const last = readFileSync(`${ended.data_dir}/${ended.session_id}.jsonl`, "utf8").trim().split("\n").at(-1);
          return (await printed) - Date.parse(JSON.parse(last as string).timestamp);
        },
      },
      { between: quiet },
    );
    const detail = `${ms(woken.wake)}; N ${ms(woken.N)}`;
    yield { what: "From a turn's end to `wait`'s output", value: woken.wake / woken.N, unit: "N", atMost: 1, detail };
  });

export default verbs;
