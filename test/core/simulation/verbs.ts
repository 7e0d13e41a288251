import { PERMISSIONS } from "../../../src/contract/vocabulary.js";
import { unreadBy } from "../../../src/core/requests/inbox.js";
import { planModeChange } from "../../../src/core/requests/mode.js";
import { ENVIRONMENT, NO_LIMITS } from "../support/core.js";
import { standby } from "../support/examples.js";
import type { Pick } from "./simulate.js";
import type { World } from "./world.js";

const KEYS = [undefined, undefined, undefined, "k1", "k2"];
const STANDBYS = [[], [standby("mock", "second")], [standby("mock", "second", "tmux"), standby("mock", "third")]];

/** The root, a run, or an agent: mostly one at work, but a tool may outlast its turn. */
function anyCaller(world: World, pick: Pick) {
  const working = world.store.agents.list({ statuses: ["working"] });
  return pick(pick([[], [], working, working, world.supervised(), world.store.agents.list({ limit: 3 })]));
}

function anyAgent(world: World, pick: Pick, statuses = undefined) {
  return pick(world.store.agents.list(pick([{ live: true, statuses }, { live: true, statuses }, { limit: 6 }])));
}

function turnOptions(pick: Pick) {
  return { timeout_ms: pick([null, null, 60_000]), retries: pick([0, 1]), on_limit: pick(["fail", "wait"]) };
}

/** What callers do, each with its weight. */
export const VERBS: Record<string, [number, (world: World, pick: Pick) => unknown]> = {
  start: [
    10,
    (world, pick) =>
      world.start({
        as: anyCaller(world, pick),
        name: pick(["", "", "ann", "bob"]),
        prompt: world.mark(pick([false, true])),
        key: pick(KEYS),
        awaited: pick([false, true]),
        detached: pick([false, false, true]),
        host: pick(["headless", "headless", "tmux"]),
        budgetUsd: pick([null, null, null, 1]),
        options: turnOptions(pick),
        settings: {
          gc: pick(["auto", "immediate", "never"]),
          max_iterations: pick([100, 2]),
          profile: pick([null, null, "p"]),
          standbys: pick(STANDBYS),
        },
      }),
  ],
  fork: [
    1,
    (world, pick) => {
      const [caller, source] = [world.caller(anyCaller(world, pick)), anyAgent(world, pick)];
      if (!source?.session_id) return;
      const blueprint = world.blueprint(caller, {
        source,
        origin: { session_id: world.newId(), forked_session_id: source.session_id },
      });
      world.dispatch({ type: "IdleForkRequested", caller, blueprint, key: world.key(caller, undefined, "fork") });
    },
  ],
  resume: [
    4,
    (world, pick) => {
      const agent = anyAgent(world, pick, ["idle", "parked", "blocked"]);
      const more = {
        key: pick(KEYS),
        recover: pick([true, false]),
        awaited: pick([false, true]),
        options: turnOptions(pick),
      };
      if (agent) world.resume(agent, { as: anyCaller(world, pick), prompt: world.mark(pick([false, true])), ...more });
    },
  ],
  answer: [
    5,
    (world, pick) => {
      const agent = anyAgent(world, pick, ["blocked"]);
      const reply =
        agent && world.turn(agent)?.blocked?.kind === "permission" ? { allow: pick([true, false]) } : { text: "yes" };
      if (agent) world.answer(agent, { as: anyCaller(world, pick), key: pick(KEYS), ...reply });
    },
  ],
  send: [
    5,
    (world, pick) => {
      const to = pick([anyAgent(world, pick), anyAgent(world, pick), pick(world.store.runs.list({ limit: 2 }))]);
      const text = world.mark(to?.kind === "agent" && pick([false, true]));
      const sent = world.send(to, text, { as: anyCaller(world, pick), key: pick(KEYS), steer: pick([false, true]) });
      if (sent && !sent.replayed && to?.kind === "agent") world.accepted.set(text.split(" ")[0], sent.id);
    },
  ],
  inbox: [
    1,
    (world, pick) => {
      const caller = world.caller(anyCaller(world, pick));
      const letters = world.dispatch({
        type: "MailReserved",
        letters: unreadBy(world.store, caller, world.now),
        reader: world.newId(),
      });
      world.dispatch({ type: "MailRead", caller, letters });
    },
  ],
  wait: [
    2,
    (world, pick) => {
      const [caller, target] = [world.caller(anyCaller(world, pick)), anyAgent(world, pick)];
      const wait = world.openWait(caller, { tree: pick([false, true]), for_mail: pick([false, false, true]) });
      if (target) world.dispatch({ type: "WaitBegan", wait, targetIds: [target.id] });
    },
  ],
  endWait: [
    3,
    (world, pick) => {
      const id = pick(world.store.waits.ids());
      if (!id) return;
      const targetIds = world.store.waits.targetsOf(id);
      const turns = targetIds
        .flatMap((target) => world.turn(target) ?? [])
        .filter(({ status }) => !["queued", "running"].includes(status));
      world.locks.delete(id);
      const caller = world.caller(world.store.db.value("SELECT waiter_id FROM waits WHERE id = ?", id));
      world.dispatch({ type: "ReportsReceived", caller, turns });
      world.dispatch({ type: "WaitEnded", id, targetIds });
    },
  ],
  interrupt: [
    2,
    (world, pick) => {
      const agent = anyAgent(world, pick);
      if (agent && world.turn(agent)) world.interrupt(agent);
    },
  ],
  kill: [
    2,
    (world, pick) => {
      const agent = anyAgent(world, pick);
      if (agent) world.kill(agent);
    },
  ],
  mode: [
    1,
    (world, pick) => {
      const agent = anyAgent(world, pick);
      const change = {
        caller: world.caller(),
        permissions: pick(PERMISSIONS),
        named: new Set(agent ? [agent.id] : []),
      };
      world.dispatch({ type: "ModeChanged", change, ids: planModeChange(world, change) });
    },
  ],
  fanout: [
    2,
    (world, pick) => {
      const as = anyCaller(world, pick);
      const key = pick([undefined, undefined, "t"]);
      const rules = { concurrency: pick([null, 1, 2]), failFast: pick([false, true]), limitUsd: pick([null, null, 1]) };
      // The invariants know a team at f… to have three members. One at t takes the place of an earlier one.
      const path = key || pick([false, true]) ? "t" : `f${world.newId().slice(0, 6)}`;
      if (world.caller(as).scope.startsWith("f")) return;
      const plan = world.teamPlan(path, 3, {
        as,
        key,
        rules,
        awaited: pick([false, true]),
        prompt: () => world.mark(),
        settings: { standbys: pick(STANDBYS) },
      });
      world.staging.push({ plan, before: null });
      stage(world, world.staging.length - 1);
    },
  ],
  stage: [3, (world, pick) => world.staging.length > 0 && stage(world, pick([...world.staging.keys()]))],
  attach: [
    1,
    (world, pick) => {
      const [agent, id] = [anyAgent(world, pick), world.newId()];
      const reopening = pick([null, { environment: ENVIRONMENT, mcpConfigs: {}, recover: true }]);
      if (agent)
        world.dispatch({ type: "PersonAttached", id, agentId: agent.id, takeover: pick([false, true]), reopening });
      world.locks.add(id);
    },
  ],
  leave: [
    1,
    (world, pick) => world.dispatch({ type: "PersonLeft", id: pick(world.store.attachments.all())?.id ?? "" }),
  ],
  rewriteFiles: [
    1,
    (world, pick) => {
      const agent = anyAgent(world, pick, ["idle", "parked"]);
      if (!agent || !world.store.snapshots.find(world.turn(agent)?.id ?? 0)) return;
      const end = pick([false, false, true])
        ? world.beginLanding(agent)
        : world.beginUndo(agent, { redo: pick([false, true]) });
      // A caller that dies leaves the rest to the sweep.
      if (pick([false, true])) end(pick([null, "It failed."]));
    },
  ],
  prune: [
    1,
    (world, pick) => {
      const cutoff = world.now - pick([0, 60_000]);
      // Deleting part of a team would make it look as if it had never been whole.
      const ids = world.store.nodes.idsEndedBy(cutoff).filter((id) => !/^f/.test(world.store.nodes.get(id).path));
      world.dispatch({ type: "DeletionRequested", ids, from: 0, retention: { cutoff, withWork: new Set() } });
    },
  ],
  startRun: [
    2,
    (world, pick) => {
      const limits = { timeout_ms: pick([null, 60_000]), max_agents: pick([null, 4]), max_budget_usd: pick([null, 1]) };
      world.startRun({ as: anyCaller(world, pick), key: pick(KEYS), limits, detach: pick([false, true]) });
    },
  ],
  resumeRun: [
    2,
    (world, pick) => {
      const run = pick(world.store.runs.list({ limit: 3 }));
      const limits = { ...NO_LIMITS, max_budget_usd: pick([null, 2]) };
      if (run)
        world.dispatchWhole({
          type: "RunResumed",
          caller: world.caller(),
          id: run.id,
          limits,
          environment: ENVIRONMENT,
        });
    },
  ],
  haltRun: [
    1,
    (world, pick) => {
      const run = pick(world.store.runs.list({ limit: 3 }));
      if (run) world.dispatchWhole({ type: "RunsHalted", ids: [run.id], move: pick(["Paused", "Stopped"]) });
    },
  ],
  loop: [
    2,
    (world, pick) => {
      const [caller, id, next_at] = [world.caller(), world.store.loops.named("l")?.id, world.now + 1000];
      const change = pick([null, null, null, { to: "paused" }, { to: "active", next_at }, { to: "removed" }]);
      const loop = {
        name: "l",
        cron: "0 * * * *",
        tz: "UTC",
        overlap: pick(["skip", "queue"]),
        command: ["true"],
        cwd: "/work",
        limits: NO_LIMITS,
        next_at,
      };
      if (!id) world.dispatch({ type: "LoopCreated", caller, loop, environment: ENVIRONMENT });
      else if (change) world.dispatch({ type: "LoopChanged", id, change });
      else world.dispatch({ type: "LoopRunRequested", caller, id, dataDir: "/data" });
    },
  ],
};

/** Stages one more slice of a team. If that fails, the caller is gone and its lock is free. */
function stage(world: World, index: number) {
  const [{ plan, before }] = world.staging.splice(index, 1);
  world.locks.delete(plan.lock);
  const { staged, more } = world.dispatch({ type: "TeamStaged", plan, before });
  if (!more && staged) return;
  world.locks.add(plan.lock);
  world.staging.push({ plan, before: staged });
}
