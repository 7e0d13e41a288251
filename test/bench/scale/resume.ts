import { join } from "node:path";
import { type Bench, type Figure, interleave, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const STEPS = 2000;

/**
 * Each step starts an agent and looks it up. The agents stay queued, so no time goes to turns, and the script fails,
 * so the run can be resumed again. Starting a process or opening the store for each step would hide the growth, so it uses
 * the SDK, whose simultaneous calls share the store.
 */
const script = (sdk: string) => `const { orcr } = require(${JSON.stringify(sdk)});
  const step = async (number) => {
    const agent = await orcr.agent.run({ name: "step_" + number, prompt: "go", detach: true });
    await orcr.agent.inspect({ target: agent.ref });
  };
  (async () => {
    for (let done = 0; done < Number(process.argv[2]); done += 20)
      await Promise.all(Array.from({ length: 20 }, (_, at) => step(done + at)));
    process.exitCode = 7;
  })();`;

const part: Section = (stage) => onMachine(stage, { config: { max_live: 1 } }, resume);

async function* resume(bench: Bench): AsyncIterable<Figure> {
  const file = bench.write("steps.cjs", script(join(bench.stage, "dist/sdk.cjs")));
  await bench.orcr("agent run", "@sleep 1h");
  const toTheEnd = async (...words: string[]) => {
    const { stdout } = await bench.run(["orcr", "workflow", ...words], { input: "" }).done;
    if (JSON.parse(stdout).result?.run.exit_code !== 7)
      throw new Error(`The run ended early: ${stdout.slice(0, 2000)}`);
  };
  await toTheEnd("run", "short", "--", "node", file, String(STEPS / 10));
  await toTheEnd("run", "long", "--", "node", file, String(STEPS));
  const { short, long } = await interleave(
    { short: () => toTheEnd("resume", "short"), long: () => toTheEnd("resume", "long") },
    { rounds: Math.ceil(ROUNDS / 30), warmUp: false },
  );
  const what = `\`workflow resume\` that replays ${STEPS} steps, beside ${STEPS / 10}`;
  yield { what, value: long / short, unit: "×", atMost: 10, detail: `${ms(long)}; ${ms(short)}` };
}

export default part;
