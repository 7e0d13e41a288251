import { expect, test } from "vitest";
import { LIMITS } from "../../../src/contract/limits.js";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import { assertPublished } from "../../support/published.js";
import { Core, ENVIRONMENT, NO_LIMITS, SECRET } from "../support/core.js";
import { dump, effects, logged, MINUTE, working } from "../support/examples.js";
import { measurement } from "../support/runner.js";

const HOOKS = { blocked: ["b"], turn_ended: ["t"], run_ended: ["r"] };
const hooked = (config = {}) => new Core({ hooks: HOOKS, ...config });

/** Lets each hook that has a worker run to its end, and gives their rows. */
function runHooks(core: Core, act = (_hook) => {}) {
  const ran = [];
  const next = () => core.starting.findIndex(({ kind }) => kind === "hook");
  for (let at = next(); at !== -1; at = next()) {
    const { token } = core.starting[at];
    if (!core.claim(at)) continue;
    const hook = core.store.hooks.get(token);
    assertPublished("envelope", hook.envelope);
    ran.push(hook);
    act(hook);
    core.dispatch({ type: "HookEnded", token, failure: null });
  }
  return ran;
}

const statusesOf = (hooks) => hooks.map(({ name, envelope: { result } }) => `${name} ${(result.run ?? result).status}`);

/** From now on the root caller is this hook. */
function actAs(core: Core, { depth }) {
  core.caller = (ref) => ({ ...Core.prototype.caller.call(core, ref), hookDepth: depth });
}

test("with no hook in config, nothing is recorded or started", () => {
  const core = new Core();
  working(core).ask().complete().exit();
  core.exitCommand(core.startRun().run, 0);
  expect([core.store.db.all("SELECT * FROM hooks"), core.starting.filter(({ kind }) => kind === "hook")]).toEqual([
    [],
    [],
  ]);
});

test("an agent's hooks run in order, each with the envelope of its moment", () => {
  const core = hooked();
  const a = working(core).ask();
  core.answer(a, { text: "SQLite" });
  a.look().complete("first").exit();
  core.resume(a);
  core.working(a);
  expect(core.store.hooks.launched()).toHaveLength(1);
  expect(runHooks(core).map(({ envelope }) => envelope)).toMatchObject([
    {
      kind: "turn",
      ok: true,
      result: { status: "blocked", blocked: { kind: "question" }, agent: { status: "blocked" } },
    },
    { ok: true, result: { status: "completed", text: "first", agent: { status: "idle", turn_count: 1 } } },
  ]);
});

test("a question that is withdrawn in the same transaction still reads as blocked", () => {
  const core = hooked();
  const a = working(core).ask();
  const { blocked } = core.turn(a);
  a.report({ type: "unblocked" }, { type: "blocked", blocked }, { type: "unblocked" });
  expect(statusesOf(runHooks(core))).toEqual(["blocked blocked", "blocked blocked"]);
});

test("a killed turn's hook waits for its changes, and a resume meanwhile doesn't show", () => {
  const core = hooked();
  const a = working(core);
  core.kill(a);
  core.resume(a, { recover: true });
  expect(runHooks(core)).toEqual([]);
  a.found = measurement("a.txt");
  a.exit();
  expect(runHooks(core)).toMatchObject([
    {
      envelope: {
        ok: false,
        result: { status: "killed", files_changed: ["a.txt"], stopped_processes: [], agent: { status: "ended" } },
      },
    },
  ]);
});

test("a run's hook comes once its processes are gone, and not for a pause or a second halt", () => {
  const core = hooked();
  const { run } = core.startRun();
  core.haltRun(run, "Paused");
  core.windDown(run);
  core.resumeRun(run);
  core.dispatch({ type: "CommandEnded", token: core.run(run).launch, end: { how: "exited", code: 3, signal: null } });
  expect(runHooks(core)).toEqual([]);
  core.windDown(run);
  core.haltRun(run, "Stopped");
  expect(runHooks(core)).toMatchObject([
    { envelope: { kind: "run", error: { code: "run_failed" }, result: { run: { status: "failed", executions: 2 } } } },
  ]);
});

test("a keyed replay calls no hook", () => {
  const core = hooked();
  core.completeTurn(core.start({ name: "a", key: "k" }));
  core.exitCommand(core.startRun({ key: "w" }).run, 0);
  expect(runHooks(core)).toHaveLength(2);
  expect([core.start({ name: "a", key: "k" }).replayed, core.startRun({ key: "w" }).replayed]).toEqual([true, true]);
  expect(runHooks(core)).toEqual([]);
});

test("a large kill starts a few hooks at a time, and a question doesn't wait behind them", () => {
  const core = hooked({ max_live: 1 });
  const asker = working(core);
  const nodes = core.fanOut("team", 60).map((member) => core.agent(member));
  core.dispatch({ type: "TaskRequested", task: { do: "kill", why: "" }, nodes });
  expect(core.store.hooks.launched()).toEqual([]);
  core.tick();
  expect(core.store.hooks.launched()).toHaveLength(LIMITS.hooks_at_once);
  asker.ask();
  expect(effects(core, "StartWorker")).toMatchObject([{ kind: "hook" }]);
  const ran = runHooks(core, () =>
    expect(core.store.hooks.launched().length).toBeLessThanOrEqual(LIMITS.hooks_at_once + 1),
  );
  expect(new Set(ran.map(({ node_id }) => node_id)).size).toBe(61);
});

test("unsetting a hook calls off those that wait", () => {
  const core = hooked({ max_live: 1 });
  for (const member of core.fanOut("team", 12).toReversed()) core.kill(member);
  core.dispatch({ type: "ConfigRead", config: {} });
  expect(core.store.db.column("SELECT state FROM hooks")).toEqual(Array(LIMITS.hooks_at_once).fill("launched"));
});

test("a failure is one event, with the redacted end of its stderr, for a run too", () => {
  const core = hooked();
  const a = working(core, { settings: { gc: "immediate" } })
    .complete()
    .exit();
  const run = core.exitCommand(core.startRun().run, 0);
  const failure = { ending: "exited with code 3", exit_code: 3, stderr: `${"noise ".repeat(1000)}bad ${SECRET}` };
  for (const { id } of core.store.hooks.launched())
    for (let times = 0; times < 2; times++) core.dispatch({ type: "HookEnded", token: id, failure });
  const stderr = expect.stringMatching(/^[ a-z]{1,1990}bad \[API_TOKEN\]$/);
  expect([...logged(core, a, "hook_failed"), ...logged(core, run, "hook_failed")]).toEqual([
    { hook: "turn_ended", message: "The hook turn_ended exited with code 3.", exit_code: 3, stderr },
    { hook: "run_ended", message: "The hook run_ended exited with code 3.", exit_code: 3, stderr },
  ]);
  expect(dump(core)).not.toContain(SECRET);
  core.dispatch({ type: "DeletionRequested", ids: [run.id], from: 0, retention: null });
  expect(core.store.events.lastSeqOf(run.id)).toBe(0);
});

test("the alarm replaces a worker that never came, and gives up in the end", () => {
  const core = hooked();
  const a = working(core, { settings: { gc: "immediate" } })
    .complete()
    .exit();
  for (let ticks = 0; ticks < 20; ticks++) core.advance(10_000);
  expect(core.starting).toHaveLength(5);
  expect(logged(core, a, "hook_failed")).toMatchObject([
    { message: expect.stringContaining("no process would start") },
  ]);
  expect([runHooks(core), alarmTime(core.store, core.now)]).toEqual([[], null]);
});

test.each([
  ["has died", (core: Core) => core.locks.clear(), 10_000],
  ["is stuck", () => {}, 2 * MINUTE],
])("a hook whose worker %s is a failure, and is not run again", (_what, harm, ms) => {
  const core = hooked();
  const a = working(core).complete().exit();
  core.claim();
  harm(core);
  core.advance(ms);
  expect([logged(core, a, "hook_failed").length, core.starting, core.store.hooks.launched()]).toEqual([1, [], []]);
});

test("a deleted agent's hook still runs, and its files go afterwards", () => {
  const core = hooked();
  const a = working(core, { settings: { gc: "immediate" } })
    .complete("said")
    .exit();
  core.dispatch({ type: "DeletionRequested", ids: [a.id], from: 0, retention: null });
  const [{ id }] = core.store.hooks.launched();
  expect([core.claim(), core.store.hooks.get(id).envelope.result.text]).toEqual([true, "said"]);
  core.dispatch({ type: "HookEnded", token: id, failure: { ending: "exited with code 1" } });
  expect(effects(core, "RemoveData")).toMatchObject([{ node: { id: a.id } }]);
});

const finishRun = (core: Core, run) => core.exitCommand(run, 0);

test.each<[string, (core: Core, first) => unknown]>([
  ["starts an agent", (core) => core.idleAgent()],
  ["resumes its agent", (core, a) => core.completeTurn(core.resume(a))],
  ["sends to its agent", (core, a) => core.send(a, "again") && core.completeTurn(a)],
  ["starts a run", (core) => finishRun(core, core.startRun().run)],
  [
    "creates a loop",
    (core) => {
      const times = { cron: null, tz: "UTC", once_at: core.now, next_at: core.now };
      const loop = {
        ...times,
        name: "once",
        command: ["true"],
        cwd: "/",
        env_file: null,
        overlap: "skip",
        limits: NO_LIMITS,
      };
      core.dispatch({ type: "LoopCreated", caller: core.caller(), loop, environment: ENVIRONMENT });
      core.tick();
      finishRun(core, core.store.runs.supervised()[0]);
    },
  ],
])("a hook that %s each time ends its chain, with an event", (_what, act) => {
  const core = hooked();
  const first = core.idleAgent();
  const ran = runHooks(core, (hook) => {
    expect(hook.depth).toBeLessThanOrEqual(LIMITS.hook_depth);
    actAs(core, hook);
    act(core, first);
  });
  expect(ran.map(({ depth }) => depth)).toEqual([1, 2, 3, 4, 5]);
  expect(core.store.events.after(0).filter(({ type }) => type === "hook_failed")).toMatchObject([
    { data: { message: expect.stringContaining("a chain of 5 hooks") } },
  ]);
});

test("a chain passes to a child, and by its notice to the parent, and a person's prompt begins a new one", () => {
  const core = hooked();
  const parent = working(core);
  const child = core.idleAgent({ as: parent });
  parent.complete().exit();
  core.completeTurn(parent);
  runHooks(core);
  actAs(core, { depth: 3 });
  core.completeTurn(core.resume(child));
  actAs(core, { depth: 0 });
  const woken = core.working(parent);
  core.idleAgent({ as: parent, detached: true });
  woken.complete().exit();
  core.completeTurn(parent);
  expect(runHooks(core).map(({ depth }) => depth)).toEqual([4, 4, 4, 4]);
  core.completeTurn(core.resume(parent));
  expect(runHooks(core)).toMatchObject([{ depth: 1 }]);
});

test("a hook may answer one turn many times, but not for ever", () => {
  const core = hooked();
  const a = working(core);
  core.store.turns.update(core.turn(a), { reports: LIMITS.hook_blocks - 10 });
  a.ask();
  const ran = runHooks(core, (hook) => {
    actAs(core, hook);
    core.answer(a, { text: "SQLite" });
    a.look().ask();
  });
  expect([ran.length, logged(core, a, "hook_failed").length]).toEqual([10, 1]);
});
