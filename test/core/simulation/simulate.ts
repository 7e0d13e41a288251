import fc from "fast-check";
import { AUDIT, HOOK_AUDIT } from "../../faults/records.js";
import { Crash } from "../support/machine.js";
import { brokenAfterCommit, brokenAtEnd, brokenAtRest } from "./invariants.js";
import { VERBS } from "./verbs.js";
import { hookStep, step, WORKERS, windDown } from "./workers.js";
import { unlessRefused, World } from "./world.js";

/** Chooses one of the values. The choice depends on the operation alone, so it stays the same as a history shrinks. */
export type Pick = <Value>(values: readonly Value[]) => Value;

/** What is done, the seed of its choices, and after how many steps of its dispatches its process dies, if it does. */
type Operation = [name: string, choices: number, crashIn: number | null];

export interface History {
  /** How many nodes a transaction may change. With 1, nearly every change goes through the backlog. */
  room: number;
  operations: Operation[];
}

/** Notes the mail that outlives its agent. It is a trigger, since one transaction may end an agent and revive it. */
const OUTLIVED = [
  "CREATE TABLE outlived (text)",
  `CREATE TRIGGER outlive AFTER UPDATE OF ended_at ON nodes WHEN new.ended_at IS NOT NULL BEGIN
     INSERT INTO outlived SELECT text FROM inputs WHERE agent_id = new.id AND state = 'pending';
   END`,
];
const OPERATIONS = { ...VERBS, ...WORKERS };
const HISTORY_LENGTH = 200;

const operation = fc.tuple(
  fc.constantFrom(...Object.entries(OPERATIONS).flatMap(([name, [weight]]) => Array(weight).fill(name))),
  fc.nat(),
  fc.oneof({ arbitrary: fc.constant(null), weight: 11 }, { arbitrary: fc.nat(5), weight: 1 }),
);

export function historyOf(seed: number, index: number): History {
  const operations = fc.sample(operation, { seed: seed * 1_000_003 + index, numRuns: HISTORY_LENGTH, unbiased: true });
  return { room: [1, 2, 25][index % 3], operations };
}

/** Plays `count` random operations, and gives the shortest history that it finds to break an invariant, or null. */
export function search(seed: number, count: number, { shrink = true } = {}) {
  for (let index = 0; index * HISTORY_LENGTH < count; index++) {
    const history = historyOf(seed, index);
    const problem = play(history);
    if (problem) return shrink ? shrunk(history, problem) : { problem, history };
  }
  return null;
}

/** Drops ever smaller runs of operations, and then the crashes, for as long as the same invariant breaks. */
function shrunk(history: History, problem: string) {
  const kindOf = (text) => text?.split(":")[0];
  let best = { problem, history };
  const tryWith = (operations) => {
    const found = play({ ...history, operations });
    if (kindOf(found) === kindOf(problem)) best = { problem: found, history: { ...history, operations } };
    return best.history.operations === operations;
  };
  for (const size of [64, 32, 16, 8, 4, 2, 1, 1, 1]) {
    for (let at = best.history.operations.length - size; at >= 0; at -= size)
      tryWith(best.history.operations.toSpliced(at, size));
  }
  for (const [at, [name, choices, crashIn]] of best.history.operations.entries())
    if (crashIn !== null) tryWith(best.history.operations.with(at, [name, choices, null]));
  return best;
}

/** Plays a history on a new store, lets it come to rest, and kills what is left. Gives the first thing that is wrong. */
export function play({ room, operations }: History, watch = (_event, _world: World) => {}) {
  const world = new World(room);
  const require = (problems: string[]) => {
    if (problems.length > 0) throw new Error(problems[0]);
  };
  for (const statement of [...AUDIT, ...OUTLIVED, ...(world.config.hooks.blocked ? HOOK_AUDIT : [])])
    world.store.db.run(statement);
  world.onCommit = (event) => {
    watch(event, world);
    // A turn that a person has begun is under way already, whether or not there is a slot.
    if (event.type === "PaneReviewed" && event.typed !== null)
      world.store.db.run("DELETE FROM audit WHERE turn_id = ?", world.turn(event.seen.agent_id).id);
    require(brokenAfterCommit(world));
  };
  try {
    for (const one of operations) perform(world, one);
    comeToRest(world);
    require(brokenAtRest(world));
    for (const { id } of world.store.runs.list({ live: true }))
      world.dispatchWhole({ type: "RunsHalted", ids: [id], move: "Stopped" });
    for (const agent of world.store.agents.list({ live: true })) world.kill(agent);
    comeToRest(world);
    for (const runner of world.runners.values()) world.dropRunner(runner);
    require(brokenAtEnd(world));
    return null;
  } catch (thrown) {
    return thrown.message;
  } finally {
    world.store.db.close();
  }
}

function perform(world: World, [name, choices, crashIn]: Operation) {
  let state = choices;
  const pick: Pick = (values) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return values[Math.floor((state / 2 ** 32) * values.length)];
  };
  const act = () => OPERATIONS[name][1](world, pick);
  world.crashIn = crashIn ?? Number.POSITIVE_INFINITY;
  try {
    if (name in VERBS) unlessRefused(act);
    else act();
    if (world.config.hooks.blocked) hookStep(world, pick);
  } catch (thrown) {
    if (!(thrown instanceof Crash)) throw thrown;
  }
  world.crashIn = Number.POSITIVE_INFINITY;
}

/** Every caller goes away, one more verb sweeps, and from then on only the workers and the alarm act. */
function comeToRest(world: World) {
  const { store, locks } = world;
  const workers = [
    ...world.liveRunners().map(({ attemptId }) => attemptId),
    ...world.supervised().map(({ launch }) => launch),
  ];
  for (const lock of locks) if (!workers.includes(lock)) locks.delete(lock);
  for (const { id } of store.loops.list()) world.dispatch({ type: "LoopChanged", id, change: { to: "removed" } });
  world.tick();
  for (let rounds = 0; rounds < 2000; rounds++) {
    let busy = world.starting.length > 0;
    while (world.starting.length > 0) world.claim();
    for (const runner of world.liveRunners()) {
      if (step(world, runner)) busy = true;
      else if (!runner.progress.asking && runner.rows.turn.status === "running") busy = Boolean(runner.complete());
    }
    for (const { id } of world.liveHooks()) {
      world.dispatch({ type: "HookEnded", token: id, failure: null });
      busy = world.locks.delete(id);
    }
    for (const run of world.supervised()) {
      world.dispatch({ type: "CommandEnded", token: run.launch, end: { how: "exited", code: 0, signal: null } });
      busy = windDown(world, store.runs.get(run.id)) || busy;
    }
    if (busy) continue;
    // An agent that is kept for ever keeps its pane, which is checked on for as long.
    const onlyPanes =
      store.schedule.nextDeadline(world.now) ===
      store.db.value("SELECT min(due_at) FROM panes JOIN agents ON agents.id = agent_id WHERE NOT closing");
    const watched = store.attempts.open().length + store.runs.supervised().length + store.hooks.launched().length > 0;
    const pending = store.db.value("SELECT 1 FROM agents WHERE gc_at UNION SELECT 1 FROM turns WHERE not_before");
    if (world.alarmAt === null || (onlyPanes && !watched && !pending)) return;
    // Only a question that is waiting for `question_hold` is left to a live runner.
    world.now += world.liveRunners().length > 0 && world.supervised().length === 0 && rounds % 2 ? 120_000 : 0;
    world.advance(Math.max(world.alarmAt - world.now, 0));
  }
  throw new Error("it never came to rest");
}
