import { readdirSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { type Bench, type Figure, interleave, ms, onMachine, type Section } from "../measure.js";

/** A sign that a turn is over: a mark that is added to the file in `folder` whose name ends in `file`. */
interface Signal {
  name: string;
  folder: string;
  file: string;
  mark: string;
  atMost?: number;
}

const SIGNALS: Record<string, Signal[]> = {
  mock: [{ name: "its record of a turn's end", folder: ".orcr/data", file: "tui.log", mark: '"ended"', atMost: 3 }],
  claude: [
    { name: "`turn_duration`", folder: ".claude/projects", file: ".jsonl", mark: '"turn_duration"', atMost: 3 },
    // It comes earlier, but another hook may yet send Claude back to work.
    { name: "the `Stop` hook", folder: ".orcr/panes", file: "journal", mark: "note " },
  ],
  codex: [{ name: "`task_complete`", folder: ".codex/sessions", file: ".jsonl", mark: '"task_complete"', atMost: 3 }],
};

const panes: Section = async function* (stage) {
  for (const [provider, signals] of Object.entries(SIGNALS)) {
    const programs = provider === "mock" ? [] : [provider];
    const options = { programs, config: { host: "tmux", default_provider: provider } };
    yield* onMachine(stage, options, (bench) => measure(bench, provider, signals));
  }
};

async function* measure(bench: Bench, provider: string, signals: Signal[]): AsyncIterable<Figure> {
  const { orcr, node, quiet } = bench;
  await orcr("agent ask --name a --gc never hello");
  const contenders = {
    ...Object.fromEntries(signals.map((signal) => [signal.name, () => timeToWake(bench, signal)])),
    N: node,
    followUp: () => orcr("agent resume a hello"),
  };
  const times = await interleave<string>(contenders, { between: quiet });
  const figure = (what: string, time: number, atMost?: number): Figure => ({
    what: `${what} (${provider} on tmux)`,
    value: time / times.N,
    unit: "N",
    atMost,
    detail: `${ms(time)}; N ${ms(times.N)}`,
  });
  for (const { name, atMost } of signals) yield figure(`From ${name} to \`wait\`'s output`, times[name], atMost);
  yield figure("A follow-up to an idle pane, with an instant model", times.followUp, 20);
}

async function timeToWake(bench: Bench, { folder, file, mark }: Signal) {
  const names = readdirSync(join(bench.home, folder), { recursive: true, encoding: "utf8" });
  const signalled = nextMark(join(bench.home, folder, names.find((name) => name.endsWith(file)) as string), mark);
  await bench.orcr("agent resume a --wait 0", "@sleep 500ms");
  const waiter = bench.run(["orcr", "agent", "wait", "a"]);
  const printed = new Promise<number>((resolve) => waiter.child.stdout.once("data", () => resolve(performance.now())));
  if ((await waiter.done).code !== 0) throw new Error(waiter.output.stderr);
  return (await printed) - (await signalled);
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
