import { failure } from "../../../src/contract/errors.js";
import { blockedOn } from "../../../src/contract/session.js";
import { UNKNOWN_USAGE } from "../../../src/contract/usage.js";
import { anyProcessOf, ownedBy } from "../../../src/core/runs/ownership.js";
import { unattendedPane } from "../../../src/core/turns/placement.js";
import type { RunRow } from "../../../src/store/runs.js";
import { SECRET } from "../support/core.js";
import type { Runner } from "../support/runner.js";
import type { Pick } from "./simulate.js";
import { PROVIDER_FAULT, type World } from "./world.js";

const QUESTIONS = [
  blockedOn("question", `Is ${SECRET} right?`),
  blockedOn("permission", "May I?", { tool: "Bash", input: {} }),
];
const TRANSIENT_FAULT = { ...PROVIDER_FAULT, retryable: true };
const AT_REST = { pid: 1, journal_offset: 0, session: null, transcript: null };

/** What orcr's own processes, the providers and the clock do, each with its weight. None of it may be refused. */
export const WORKERS: Record<string, [number, (world: World, pick: Pick) => unknown]> = {
  claim: [14, (world, pick) => world.startingAt(false).length > 0 && world.claim(pick(world.startingAt(false)))],
  failToStart: [1, (world) => world.starting.splice(world.startingAt(false)[0] ?? 0, 1)],
  runnerStep: [30, withRunner((world, runner) => step(world, runner))],
  providerEvent: [
    14,
    withRunner((world, runner, pick) => (runner.progress.delivered ? talk(runner, pick) : step(world, runner))),
  ],
  providerEnd: [12, withRunner(end)],
  refuseMessage: [
    1,
    withRunner((_world, runner, pick) => {
      const message = runner.unacknowledged.shift();
      if (message) runner.report({ type: "undelivered", messageId: message.id });
      if (message && !runner.progress.delivered) runner.fail(pick([PROVIDER_FAULT, TRANSIENT_FAULT]));
    }),
  ],
  runnerDies: [1, withRunner((world, runner) => world.dropRunner(runner))],
  commandEnds: [
    1,
    withSupervisor((world, { launch }, pick) => {
      const ends = [
        { how: "exited", code: 0 },
        { how: "exited", code: 1 },
        { how: "signalled" },
        { how: "unstartable", reason: "No." },
      ];
      world.dispatch({ type: "CommandEnded", token: launch, end: { signal: null, ...pick(ends) } });
    }),
  ],
  supervisorStep: [4, withSupervisor(windDown)],
  supervisorDies: [1, withSupervisor((world, { launch }, pick) => pick([false, true]) && world.locks.delete(launch))],
  personActs: [
    2,
    (world, pick) => {
      const seen = pick(world.store.panes.all().filter(({ agent_id }) => unattendedPane(world, agent_id)));
      const typed = pick([`hello ${SECRET}`, "hello", null]);
      if (seen) world.dispatch({ type: "PaneReviewed", seen, exited: typed === null, typed });
    },
  ],
  sweep: [3, (world) => world.sweep()],
  timePasses: [4, (world, pick) => world.advance(pick([100, 100, 1000, 4500, 4500, 12_000, 70_000, 11 * 60_000]))],
};

/** It follows every operation: a hook's worker claims its hook, or never comes, or reports its end, or dies. */
export function hookStep(world: World, pick: Pick) {
  const [at, token] = [pick(world.startingAt(true)), pick(world.liveHooks())?.id];
  const end = (failure) => () => world.locks.delete(token) && world.dispatch({ type: "HookEnded", token, failure });
  const claim = () => at !== undefined && world.claim(at);
  pick([
    ...[claim, claim, claim, end(null), end({ ending: "exited with code 1", stderr: SECRET })],
    () => at !== undefined && world.starting.splice(at, 1),
    () => world.locks.delete(token),
  ])();
}

/** A runner that crashes in a dispatch is dead from then on. */
function withRunner(act: (world: World, runner: Runner, pick: Pick) => unknown) {
  return (world: World, pick: Pick) => {
    const runner = pick(world.liveRunners());
    try {
      if (runner) act(world, runner, pick);
    } catch (thrown) {
      world.dropRunner(runner);
      throw thrown;
    }
  };
}

function withSupervisor(act: (world: World, run: RunRow, pick: Pick) => unknown) {
  return (world: World, pick: Pick) => {
    const run = pick(world.supervised());
    try {
      if (run) act(world, run, pick);
    } catch (thrown) {
      world.locks.delete(run.launch);
      throw thrown;
    }
  };
}

/** The next thing that a runner and a willing provider would do, short of answering. Returns whether there was any. */
export function step(world: World, runner: Runner) {
  const { panes, attempts } = world.store;
  const agent = world.agent(attempts.get(runner.attemptId).agent_id);
  const pane = panes.of(agent.id);
  if (!runner.rows) {
    if (pane && runner.progress.delivered)
      world.dispatch({ type: "PaneUpdated", pane, changes: { progress: AT_REST } });
    runner.exit();
    world.dropRunner(runner);
    const seen = unattendedPane(world, agent.id);
    if (seen) world.dispatch({ type: "PaneReviewed", seen, exited: false, typed: null });
  } else if (agent.host !== "headless" && !pane) {
    const place = { host: "tmux", program: "tmux", session: "orcr" };
    world.dispatch({
      type: "PaneAdded",
      pane: { id: world.newId(), agent_id: agent.id, label: agent.path, place, workspace: "w", fingerprint: "" },
    });
  } else if (runner.stopping) runner.stop();
  else if (runner.unacknowledged[0]) runner.acknowledge();
  else {
    runner.look();
    // With nothing to send, it is following a turn that a person began.
    if (runner.rows && !runner.progress.prompted && !runner.progress.delivered) runner.acknowledge();
    else return !runner.rows || runner.stopping !== null || runner.unacknowledged.length > 0;
  }
  return true;
}

function talk(runner: Runner, pick: Pick) {
  const requests = (runner.rows?.turn.requests ?? 0) + 1;
  const asking = runner.progress.asking ? { type: "unblocked" } : { type: "blocked", blocked: pick(QUESTIONS) };
  const event = pick([
    { type: "usage", usage: { ...UNKNOWN_USAGE, cost_usd: requests * 0.4 }, requests },
    { type: "message", text: `I saw ${SECRET}` },
    { type: "tool_result", id: "t", isError: false, output: SECRET },
    { type: "denied", tool: "Bash", input: {} },
    ...(runner.stopping ? [] : [asking, asking, asking]),
  ]);
  runner.report(event);
}

/** A provider may end at any time, also while its turn is blocked. It answers only what it has acknowledged. */
function end(_world: World, runner: Runner, pick: Pick) {
  const refusal = (kind) => () => {
    if (!runner.progress.delivered) runner.unacknowledged.length = 0;
    runner.end({ type: "ProviderBlocked", blocked: blockedOn(kind, "No."), text: null });
  };
  const anyTime = [
    () => runner.fail(PROVIDER_FAULT),
    () => runner.fail(failure("agent_lost", "Its pane was closed")),
    refusal("limit"),
    refusal("limit"),
    refusal("login"),
    () => runner.fail(TRANSIENT_FAULT),
    () => runner.fail(TRANSIENT_FAULT),
    () => runner.fail(failure("rate_limited", "Too fast.")),
  ];
  const sessionGone = () => {
    runner.unacknowledged.length = 0;
    runner.fail(failure("continuity_unverified", "No such session."));
  };
  const answers = [
    ...Array(8).fill(() => runner.complete(`It is ${SECRET}`)),
    () => runner.end({ type: "ProviderAnswered", text: "no", verdict: { rejected: `Not ${SECRET}` } }),
    () => runner.end({ type: "ProviderAnswered", text: "no", verdict: { rejected: "No." } }),
    () => runner.end({ type: "ProviderBlocked", blocked: QUESTIONS[0], text: "Well?" }),
  ];
  const { delivered, resumedId } = runner.progress;
  if (delivered) pick(runner.unacknowledged.length === 0 ? [...answers, ...anyTime] : anyTime)();
  else pick([...anyTime, ...(resumedId ? [sessionGone, sessionGone] : []), ...Array(10).fill(() => {})])();
}

/** What a supervisor does once its run has halted. Returns whether it did anything. */
export function windDown(world: World, run: RunRow) {
  const { id, launch, status } = run;
  if (status === "running") return false;
  if (!world.cleaningUp.has(launch)) {
    world.dispatchWhole({ type: "CommandGone", id });
    return world.cleaningUp.add(launch).size > 0;
  }
  if (anyProcessOf(world.store, ownedBy(world.store, run)) && world.now < run.stopped_at + 15_000) return false;
  world.dispatch({ type: "SupervisorDone", id, redacted: [] });
  return world.locks.delete(launch);
}
