import { readFileSync } from "node:fs";
import { type Bench, type Figure, interleave, median, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const READS = [
  "agent ls",
  "agent inspect idle_0",
  "agent logs idle_0",
  "agent wait idle_0",
  "events",
  "inbox",
  "usage",
  "status",
  "--help",
];
const SANDBOXED = ["claude", "codex"];

const verbs: Section = (stage) =>
  onMachine(stage, { programs: SANDBOXED, config: { default_provider: "mock" } }, async function* (bench) {
    for (let count = 0; count < 5; count++) await bench.orcr("agent ask --gc never --name", `idle_${count}`, "hello");
    await bench.quiet();
    yield* reads(bench, READS, "");
    await bench.orcr("agent run --name busy", "@sleep 1h");
    yield* reads(bench, ["agent ls"], " while a turn runs");
    await bench.orcr("agent kill busy");
    await bench.quiet();
    for (const provider of SANDBOXED) yield* fromShell(bench, provider);
    yield await waking(bench);
  });

async function* reads({ node, exec }: Bench, lines: string[], when: string): AsyncIterable<Figure> {
  const contenders = lines.map((line) => [line, () => exec(["orcr", ...line.split(" ")])] as const);
  const { N, ...times } = await interleave<string>({ N: node, ...Object.fromEntries(contenders) });
  for (const [line, time] of Object.entries(times)) {
    const what = `\`${line.replace(" idle_0", "")}\`${when}`;
    yield { what, value: time / N, unit: "N", atMost: 2, detail: `${ms(time)}; N ${ms(N)}` };
  }
}

/** Prints a line for each round, with the microseconds of N and of the verb. */
const LOOP = `timed() { local start=\${EPOCHREALTIME/./}; "$@" >/dev/null </dev/null || exit; echo -n "$((\${EPOCHREALTIME/./} - start)) "; }
for _ in $(seq 0 ${ROUNDS}); do timed node -e 0; timed orcr agent ls; echo; done`;

/** The same loop in one tool call of an agent's, with its sandbox and without. */
async function* fromShell({ orcr, write, quiet }: Bench, provider: string): AsyncIterable<Figure> {
  const script = write("../loop.sh", LOOP);
  const loop = async (permissions: string) => {
    const { text } = await orcr(`agent ask -a ${provider} --permissions ${permissions}`, `@sh bash ${script}`);
    await quiet();
    // The first round warms the caches.
    const rounds = [...(text as string).matchAll(/^(\d+) (\d+)/gm)].slice(1);
    if (rounds.length !== ROUNDS) throw new Error(`The loop failed: ${text}`);
    const [N, verb] = [1, 2].map((column) => median(rounds.map((round) => Number(round[column]) / 1000)));
    return { ratio: verb / N, detail: `${ms(verb)}, N ${ms(N)}` };
  };
  const [outside, inside] = [await loop("bypass"), await loop("workspace")];
  yield {
    what: `What ${provider}'s sandbox adds to \`agent ls\``,
    value: inside.ratio - outside.ratio,
    unit: "N",
    atMost: 1.5,
    detail: `inside ${inside.detail}; under \`bypass\` ${outside.detail}`,
  };
}

async function waking({ node, orcr, run, quiet }: Bench): Promise<Figure> {
  const woken = await interleave(
    {
      N: node,
      async wake() {
        const { agent } = await orcr("agent run --gc immediate", "@sleep 300ms");
        const waiter = run(["orcr", "agent", "wait", agent.id]);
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
  return { what: "From a turn's end to `wait`'s output", value: woken.wake / woken.N, unit: "N", atMost: 1, detail };
}

export default verbs;
