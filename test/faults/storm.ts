import { readFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { kill } from "../support/machine.js";
import { installTampered, type Tampering } from "../support/tamper.js";
import { type Command, createWorld, type Outcome, readOutcome, type World } from "../support/world.js";
import { audit } from "./invariants.js";
import { editAndLand, makeCheckout } from "./landings.js";
import { editAndUndo } from "./undos.js";

export const MAX_LIVE = 3;
const CALLERS = 6;
const CRASH_RATE = 0.01;

export interface StormOptions extends Pick<Tampering, "edits"> {
  seed: number;
  operations: number;
  hosts: string[];
}

export type Storm = Awaited<ReturnType<typeof runStorm>>;

/** What an operation of several verbs has to work with. */
export interface Errand {
  world: World;
  /** The path of its agent. */
  name: string;
  pick: number;
  /** Has the agent run a script, twice if need be. ~/done/NAME says that it ran to its end. False if there is no agent. */
  work(flags: string, script: string, cwd: string): Promise<boolean>;
  /** Undefined if the verb was killed. */
  call(...command: Command): Promise<Outcome | undefined>;
  report(problem: string): void;
}

const ERRANDS = { land: editAndLand, undo: editAndUndo };

/** The verbs and the kills, by how often each is drawn. */
const WEIGHTS = {
  run: 12,
  ask: 8,
  nest: 6,
  fanout: 4,
  "kill team": 2,
  send: 14,
  steer: 5,
  answer: 7,
  resume: 8,
  interrupt: 6,
  kill: 6,
  wait: 6,
  ls: 4,
  tick: 5,
  land: 6,
  undo: 4,
  "kill -9 caller": 3,
  "kill -9 runner": 3,
  "kill -9 provider": 3,
  "kill -9 alarm": 1,
  "kill -9 host": 1,
};

const ENDINGS = [
  "@say done",
  "@say done",
  "@sleep 300ms",
  "@sleep 2s",
  "@sh sleep 1",
  "@ask Which?",
  "@fail no",
  "@crash",
  "@block outage",
  "@on first @block limit 2s",
];

/**
 * Random verbs from several processes, while orcr's processes are killed from outside and at the named points of
 * crash-points.cjs. The seed fixes the operations; how they interleave is up to the machine.
 */
export async function runStorm({ seed, operations, hosts, edits = [] }: StormOptions) {
  const config = {
    max_live: MAX_LIVE,
    park_after: "2s",
    reap_after: "4s",
    question_hold: "2s",
    transient_backoff: "200ms",
    hooks: { blocked: ["true"], turn_ended: ["true"], run_ended: ["true"] },
  };
  const world = await createWorld({ config });
  // With room for one node a transaction, every team is staged and every kill of several goes through the backlog.
  const prelude = readFileSync("test/faults/crash-points.cjs", "utf8");
  installTampered(world, { prelude, edits: [...edits, [/room:(NODES_AT_ONCE|250)\b/, "room:1"]] });
  await world.ok("tick");
  audit(world);
  world.write("../crash-rate", String(CRASH_RATE));

  const operation = fc.record({
    kind: fc.oneof(...Object.entries(WEIGHTS).map(([kind, weight]) => ({ arbitrary: fc.constant(kind), weight }))),
    host: fc.constantFrom(...hosts),
    ending: fc.constantFrom(...ENDINGS),
    gc: fc.constantFrom("auto", "immediate"),
    pick: fc.nat(999),
  });
  const plan = fc.sample(operation, { seed, numRuns: operations, unbiased: true });
  world.mkdir("../done");
  await makeCheckout(
    world,
    plan.flatMap(({ kind }, at) => (kind === "land" ? `land${at}` : [])),
  );
  const callers = new Set<number>();
  const tally: Record<string, number> = {};
  const problems: string[] = [];
  /** The ids of the messages that `send` accepted, by mark. */
  const accepted = new Map<string, number>();
  const count = (what: string) => {
    tally[what] = (tally[what] ?? 0) + 1;
  };

  function commandFor({ kind, host, ending, gc, pick }: (typeof plan)[number], at: number): Command {
    // A window of paths that moves on, so that verbs mostly meet agents that exist and have not all ended.
    const target = `s/a${Math.floor(at / 25) + (pick % 4)}`;
    const prompt = `@sh : mark-${at}\n${ending}`;
    const providers = "--model first --fallback mock:second";
    const start = `--host ${host} --gc ${gc} --path ${target} ${providers}`;
    const child = `orcr agent ${pick % 2 ? "ask" : "run"} --host ${host} "$(printf '@sh : mark-${at}-child\\n${ending}')" >/dev/null`;
    const commands: Record<string, Command> = {
      run: [`agent run ${start} --timeout 20s`, prompt],
      ask: [`agent ask ${start} --wait 3s`, prompt],
      nest: [`agent run ${start}`, `@sh : mark-${at}\n@sh ${child}`],
      fanout: [
        `fanout --host ${host} ${providers} --path f${at} --items - --wait 3s -p`,
        `@sh : mark-${at}-{item}\n${ending}`,
        { input: "x\ny\nz" },
      ],
      send: [`agent send ${target}`, prompt],
      steer: [`agent send ${target} --now`, prompt],
      answer: [`agent answer ${target} --wait 2s yes`],
      resume: [`agent resume ${target} --recover --wait 2s`, prompt],
      interrupt: [`agent interrupt ${target}`],
      kill: [`agent kill ${target}`],
      "kill team": ["agent kill /f*/*"],
      wait: [`agent wait ${target} --wait 1s`],
      ls: ["agent ls"],
      tick: ["tick"],
    };
    return commands[kind];
  }

  function victims(who: string) {
    if (who === "caller") return [...callers];
    const isOne = ({ role = "", command }) =>
      who === "provider"
        ? command.includes("/mock.cjs")
        : who === "host"
          ? command.startsWith("tmux") || command.includes("/tmux ")
          : role.startsWith(who);
    return world.processes().flatMap((process) => (isOne(process) ? process.pid : []));
  }

  async function perform(step: (typeof plan)[number], at: number) {
    if (step.kind.startsWith("kill -9")) {
      const pids = victims(step.kind.slice("kill -9 ".length));
      if (pids.length > 0 && kill(pids[step.pick % pids.length])) count(step.kind);
      return;
    }
    if (step.kind in ERRANDS) return ERRANDS[step.kind](errandFor(step, at));
    const outcome = await call(...commandFor(step, at));
    if (outcome?.kind === "message") accepted.set(`mark-${at}`, outcome.result.id);
  }

  function errandFor({ kind, host, ending, gc, pick }: (typeof plan)[number], at: number): Errand {
    const name = `${kind}${at}`;
    async function work(flags: string, script: string, cwd: string) {
      const last = /@fail|@crash/.test(ending) ? ending : "";
      const lines = `@sh set -e; ${script}; touch ${world.home}/done/${name}\n${last}`;
      const turn = async (words: string, mark: string) =>
        (await call(`${words} --wait 1m`, `@sh : mark-${mark}\n${lines}`, { cwd })) ??
        (await call(`agent wait ${name} --wait 1m`));
      const first = await turn(`agent ask --host ${host} --gc ${gc} --path ${name} ${flags}`, `${at}`);
      if (first?.error?.code === "not_found") return false;
      if (!world.exists(`../done/${name}`)) await turn(`agent resume ${name} --recover`, `${at}-again`);
      return true;
    }
    return { world, name, pick, work, call, report: (problem) => problems.push(`${name}: ${problem}`) };
  }

  async function call(...command: Command) {
    const { child, done } = world.start(...command);
    callers.add(child.pid);
    const exit = await done;
    callers.delete(child.pid);
    if (exit.signal) return void count("verbs killed");
    try {
      const outcome = readOutcome(exit);
      const { error, result, kind } = outcome;
      count(`verbs ${error?.code ?? "ok"}`);
      if (["internal", "store_unavailable", "usage"].includes(error?.code))
        problems.push(`${command[0]}: ${JSON.stringify(error)}`);
      if (kind === "landings") count(`landings ${result.landings[0]?.status}`);
      if (kind === "undo") count(result.redo ? "redos" : "undos");
      return outcome;
    } catch (thrown) {
      problems.push(`${command[0]} printed no valid envelope: ${thrown}`);
    }
  }

  const queue = plan.entries();
  await Promise.all(
    Array.from({ length: CALLERS }, async () => {
      for (const [at, step] of queue) await perform(step, at);
    }),
  );
  rmSync(`${world.home}/crash-rate`);
  for (const point of world.exists("../crashes") ? world.read("../crashes").trim().split("\n") : [])
    count(`crash in ${point}`);
  return { world, tally, problems, accepted };
}
