import { readdirSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { type Bench, type Figure, interleave, ms, onMachine, type Section } from "../measure.js";

/** The file in which each TUI records that a turn is over, and what it writes there. */
const SIGNALS = {
  mock: { programs: [], folder: ".orcr/data", file: "tui.log", mark: '"type":"ended"' },
  claude: { programs: ["claude"], folder: ".claude/projects", file: ".jsonl", mark: '"subtype":"turn_duration"' },
};

const panes: Section = async function* (stage) {
  for (const [provider, signal] of Object.entries(SIGNALS)) {
    const options = { programs: signal.programs, config: { host: "tmux", default_provider: provider } };
    yield* onMachine(stage, options, (bench) => measure(bench, provider, signal));
  }
};

async function* measure(bench: Bench, provider: string, signal: typeof SIGNALS.claude): AsyncIterable<Figure> {
  const { orcr, node, quiet } = bench;
  await orcr("agent ask --name a --gc never hello");
  const folder = join(bench.home, signal.folder);
  const name = readdirSync(folder, { recursive: true, encoding: "utf8" }).find((one) => one.endsWith(signal.file));

  const { N, wake, followUp } = await interleave(
    {
      N: node,
      async wake() {
        const signalled = nextMark(join(folder, name as string), signal.mark);
        await orcr("agent resume a --wait 0", "@sleep 500ms");
        const waiter = bench.run(["orcr", "agent", "wait", "a"]);
        const printed = new Promise<number>((resolve) =>
          waiter.child.stdout.once("data", () => resolve(performance.now())),
        );
        if ((await waiter.done).code !== 0) throw new Error(waiter.output.stderr);
        return (await printed) - (await signalled);
      },
      followUp: () => orcr("agent resume a hello"),
    },
    { between: quiet },
  );
  const figure = (what: string, time: number, atMost: number): Figure => ({
    what: `${what} (${provider} on tmux)`,
    value: time / N,
    unit: "N",
    atMost,
    detail: `${ms(time)}; N ${ms(N)}`,
  });
  yield figure("From the TUI's record of a turn's end to `wait`'s output", wake, 3);
  yield figure("A follow-up to an idle pane, with an instant model", followUp, 20);
}

/** Resolves to the time at which the file gains the mark. */
function nextMark(path: string, mark: string) {
  const before = readFileSync(path).length;
  return new Promise<number>((resolve) => {
    const watcher = watch(path, () => {
      const now = performance.now();
      if (!readFileSync(path).includes(mark, before)) return;
      watcher.close();
      resolve(now);
    });
  });
}

export default panes;
