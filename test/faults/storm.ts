import { readFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { kill } from "../support/machine.js";
import { installTampered, type Tampering } from "../support/tamper.js";
import { type Command, createWorld, readOutcome } from "../support/world.js";
import { audit } from "./invariants.js";

export const MAX_LIVE = 3;
const CALLERS = 6;
const CRASH_RATE = 0.01;

export interface StormOptions extends Pick<Tampering, "edits"> {
  seed: number;
  operations: number;
  hosts: string[];
}

export type Storm = Awaited<ReturnType<typeof runStorm>>;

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
];

/**
 * Random verbs from several processes, while orcr's processes are killed from outside and at the named points of
 * crash-points.cjs. The seed fixes the operations; how they interleave is up to the machine.
 */
export async function runStorm({ seed, operations, hosts, edits = [] }: StormOptions) {
  const config = { max_live: MAX_LIVE, park_after: "2s", reap_after: "4s", question_hold: "2s" };
  const world = await createWorld({ config });
  // With room for one node a transaction, every team is staged and every kill of several goes through the backlog.
  const prelude = readFileSync("test/faults/crash-points.cjs", "utf8");
  installTampered(world, { prelude, edits: [...edits, [/room:(NODES_AT_ONCE|25)\b/, "room:1"]] });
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
    const start = `--host ${host} --gc ${gc} --path ${target}`;
    const child = `orcr agent ${pick % 2 ? "ask" : "run"} --host ${host} "$(printf '@sh : mark-${at}-child\\n${ending}')" >/dev/null`;
    const commands: Record<string, Command> = {
      run: [`agent run ${start} --timeout 20s`, prompt],
      ask: [`agent ask ${start} --wait 3s`, prompt],
      nest: [`agent run ${start}`, `@sh : mark-${at}\n@sh ${child}`],
      fanout: [
        `fanout --host ${host} --path f${at} --items - --wait 3s -p`,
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
    const command = commandFor(step, at);
    const { child, done } = world.start(...command);
    callers.add(child.pid);
    const exit = await done;
    callers.delete(child.pid);
    if (exit.signal) return count("verbs killed");
    try {
      const { error, result, kind } = readOutcome(exit);
      count(`verbs ${error?.code ?? "ok"}`);
      if (["internal", "store_unavailable", "usage"].includes(error?.code))
        problems.push(`${command[0]}: ${JSON.stringify(error)}`);
      if (kind === "message") accepted.set(`mark-${at}`, result.id);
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
