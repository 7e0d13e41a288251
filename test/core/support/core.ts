import { DEFAULT_SETTINGS } from "../../../src/config/settings.js";
import { failure, OrcrError } from "../../../src/contract/errors.js";
import { joinPath } from "../../../src/contract/path.js";
import { blockedOn } from "../../../src/contract/session.js";
import { UNKNOWN_USAGE } from "../../../src/contract/usage.js";
import { keyFor } from "../../../src/core/keys/keys.js";
import type { Blueprint } from "../../../src/core/requests/create-agent.js";
import { unreadBy } from "../../../src/core/requests/inbox.js";
import type { Order } from "../../../src/core/requests/start.js";
import { type Caller, identifyCaller } from "../../../src/core/rights/caller.js";
import { deadlineOf } from "../../../src/core/runs/execution.js";
import { isAnythingDue } from "../../../src/core/scheduling/alarm.js";
import { PLAIN_TURN } from "../../../src/core/turns/open.js";
import { workspaceOf } from "../../../src/core/turns/placement.js";
import { allWork, isOverdue, isStuck } from "../../../src/core/workers/workers.js";
import { Machine } from "./machine.js";
import { measurement, Runner } from "./runner.js";

/** Every caller has it in its environment. */
export const SECRET = "sk-simulated-0123456789abcdefghij";
export const ENVIRONMENT = { inherited: { API_TOKEN: SECRET }, explicit: {} };
export const NO_LIMITS = { timeout_ms: null, max_agents: null, max_budget_usd: null };

/** The id of an agent or a run, or a row or a result that has one. Undefined is the root caller. */
type Ref = string | { id: string } | { turn: { agent_id: string } } | undefined;

export function idOf(ref: Ref) {
  return typeof ref === "object" ? ("turn" in ref ? ref.turn.agent_id : ref.id) : ref;
}

/** The failure that a rule refuses with, or null if it accepts. */
export function refusalOf(act: () => unknown) {
  try {
    act();
    return null;
  } catch (thrown) {
    if (thrown instanceof OrcrError) return thrown.failure;
    throw thrown;
  }
}

/** A machine with shorthand for the events that verbs dispatch, and for what the sweep and the alarm do. */
export class Core extends Machine {
  readonly runners = new Map<string, Runner>();

  caller(ref?: Ref): Caller {
    return identifyCaller(this.store, idOf(ref));
  }

  agent(ref: Ref) {
    return this.store.agents.get(idOf(ref));
  }

  /** The agent's newest turn. */
  turn(ref: Ref) {
    const turn = this.store.turns.newestOf(idOf(ref));
    return turn && this.store.turns.withEntries(turn);
  }

  run(ref: Ref) {
    return this.store.runs.get(idOf(ref));
  }

  /** The text of the prompt that began the agent's newest turn. */
  promptOf(ref: Ref) {
    return this.store.inputs.allOfTurn(this.turn(ref))[0].text;
  }

  /** The status of each live agent, by path. */
  liveAgents() {
    return Object.fromEntries(this.store.agents.list({ live: true }).map(({ path, status }) => [path, status]));
  }

  /** The status of each agent's newest turn. */
  turnStatuses(refs: Ref[]) {
    return refs.map((ref) => this.turn(ref).status);
  }

  /** A call by a run is a step even with no key. */
  key(caller: Caller, given: string | undefined, verb: string, step: unknown[] = []) {
    return keyFor(this.store, caller, given ?? null, {
      named: { verb },
      inVersion010: () => ({ request: [] }),
      step: [verb, ...step],
    });
  }

  blueprint(caller: Caller, { name = "", settings = {}, ...more } = {}): Blueprint {
    const id = this.newId();
    const path = joinPath(caller.scope, name || `a${id.slice(0, 8)}`);
    const permissions = caller.agent?.settings.permissions ?? "bypass";
    return {
      ...{ id, path, template: path, provider: "mock", host: "headless", environment: ENVIRONMENT, detached: false },
      ...{ budgetUsd: null, sharedBudgetId: null, namedLimits: {}, mcpServers: {}, origin: {} },
      settings: {
        ...DEFAULT_SETTINGS,
        command: ["mock"],
        cwd: "/work",
        provider_home: {},
        permissions,
        own_permissions: null,
        standbys: [],
        ...settings,
      },
      ...more,
    };
  }

  /** The order for a new agent. What is not named here goes into its blueprint. */
  order(
    caller: Caller,
    {
      prompt = "go",
      options = {},
      key = undefined,
      step = [],
      miss = undefined,
      raw = false,
      member = false,
      ...more
    } = {},
  ): Order {
    return {
      assignee: { blueprint: this.blueprint(caller, more), mcpConfigs: {} },
      request: { prompt, raw, options: { ...PLAIN_TURN, ...options }, member },
      miss,
      key: this.key(caller, key, "start", [more.name, ...step]),
    };
  }

  /** Takes a lock, as the waiting verb would. Null for the root caller. */
  openWait({ node }: Caller, { tree = false, for_mail = false } = {}) {
    if (!node) return null;
    const id = this.newId();
    this.locks.add(id);
    return { id, waiter_id: node.id, tree, for_mail };
  }

  start({ as = undefined, awaited = false, workItem = null, ...more } = {}) {
    const caller = this.caller(as);
    const wait = awaited ? this.openWait(caller) : null;
    return this.dispatch({ type: "TurnRequested", caller, order: this.order(caller, more), workItem, wait });
  }

  resume(
    ref: Ref,
    {
      as = undefined,
      prompt = "more",
      options = {},
      key = undefined,
      recover = false,
      awaited = false,
      workItem = null,
    } = {},
  ) {
    const [caller, agent] = [this.caller(as), this.agent(ref)];
    const order = {
      assignee: { agent, recover, environment: ENVIRONMENT, mcpConfigs: {} },
      request: { prompt, raw: false, options: { ...PLAIN_TURN, ...options } },
      key: this.key(caller, key, `resume ${agent.id}`),
    };
    return this.dispatch({
      type: "TurnRequested",
      caller,
      order,
      workItem,
      wait: awaited ? this.openWait(caller) : null,
    });
  }

  answer(
    ref: Ref,
    { as = undefined, key = undefined, text = null, answers = null, allow = null, seen = undefined } = {},
  ) {
    const [caller, agent] = [this.caller(as), this.agent(ref)];
    return this.dispatch({
      ...{ type: "AnswerGiven", caller, agent, reply: { text, answers, allow }, wait: null },
      seen: seen ?? this.store.turns.openOf(agent.id),
      reopening: { environment: ENVIRONMENT, mcpConfigs: {}, recover: true },
      key: this.key(caller, key, `answer ${agent.id}`),
    });
  }

  send(ref: Ref, text: string, { as = undefined, key = undefined, steer = false } = {}) {
    const caller = this.caller(as);
    const to = ref === undefined ? null : this.store.nodes.get(idOf(ref));
    return this.dispatch({
      ...{ type: "MailSent", caller, to, text, raw: false, steer, env: ENVIRONMENT.inherited },
      key: this.key(caller, key, `send ${to?.id}`),
      reopening: to?.kind === "agent" ? { environment: ENVIRONMENT, mcpConfigs: {} } : null,
    });
  }

  /** Reads the caller's mail, as `orcr inbox` does. Returns the texts. */
  inbox(as?: Ref) {
    const caller = this.caller(as);
    const unread = unreadBy(this.store, caller, this.now);
    const letters = this.dispatch({ type: "MailReserved", letters: unread, reader: this.newId() });
    this.dispatch({ type: "MailRead", caller, letters });
    return letters.map(({ text }) => text);
  }

  interrupt(ref: Ref) {
    this.dispatch({ type: "InterruptRequested", turnId: this.turn(ref).id });
  }

  /** Records the intent to undo the agent's newest turn, or to put it back. Returns a function that ends it. */
  beginUndo(ref: Ref, { redo = false } = {}) {
    const turns = [{ id: this.turn(ref).id, undo: redo ? null : [] }];
    return this.intend(ref, { do: "restore", edits: [], turns, began_at: this.now });
  }

  beginLanding(ref: Ref, checkout: string | null = "/work") {
    const landing = { into: "main", commit: "c0ffee", head: "beef" };
    return this.intend(ref, {
      do: "land",
      last_turn_id: this.store.turns.lastId(),
      trusted: true,
      landing,
      from: "abc",
      checkout,
      git_directory: "/work/.git",
      began_at: this.now,
    });
  }

  private intend(ref: Ref, plan) {
    const id = this.newId();
    this.dispatch({ type: "IntentRecorded", intent: { id, agent_id: idOf(ref), plan } });
    return (problem: string | null = null) => this.dispatch({ type: "IntentEnded", id, problem });
  }

  kill(ref: Ref) {
    this.dispatchWhole({ type: "TaskRequested", task: { do: "kill", why: "" }, nodes: [this.agent(ref)] });
  }

  /** Takes the team's lock. Dispatch `TeamStaged` with it until `more` is false. */
  teamPlan(
    path: string,
    size: number,
    { as = undefined, key = undefined, awaited = false, rules = {}, settings = {}, prompt = () => "go" } = {},
  ) {
    const caller = this.caller(as);
    const name = key ? `${caller.scope}:${key}` : this.newId();
    const sharedBudgetId = rules.limitUsd ? name : null;
    const orders = Array.from({ length: size }, (_, at) =>
      this.order(caller, {
        name: `${path}/${at}`,
        prompt: prompt(),
        member: true,
        key: key && `${key}[${at}]`,
        sharedBudgetId,
        settings,
      }),
    );
    const lock = this.newId();
    this.locks.add(lock);
    return {
      ...{ caller, orders, name, lock, limitUsd: null, concurrency: null, failFast: false, workItem: null, ...rules },
      key: key ? this.key(caller, key, "fanout") : null,
      wait: awaited ? this.openWait(caller) : null,
    };
  }

  /** Stages a whole team. Returns its members. */
  fanOut(...args: Parameters<Core["teamPlan"]>) {
    const plan = this.teamPlan(...args);
    const members = [];
    for (let slice = { staged: null, started: [], more: true }; slice.more; ) {
      slice = this.dispatchWhole({ type: "TeamStaged", plan, before: slice.staged });
      members.push(...slice.started);
    }
    return members;
  }

  startRun({ as = undefined, name = "w", key = undefined, limits = {}, detach = false } = {}) {
    const caller = this.caller(as);
    const workflow = { name, command: ["true"], cwd: "/work", limits: { ...NO_LIMITS, ...limits }, detach };
    return this.dispatchWhole({
      type: "RunRequested",
      caller,
      workflow,
      environment: ENVIRONMENT,
      key: this.key(caller, key, "workflow", [name]),
    });
  }

  resumeRun(ref: Ref, limits = {}, { as = undefined, environment = ENVIRONMENT } = {}) {
    const resumption = { caller: this.caller(as), id: idOf(ref), limits: { ...NO_LIMITS, ...limits }, environment };
    this.dispatchWhole({ type: "RunResumed", ...resumption });
  }

  /** Only records the request. `windDown` does the supervisor's part. */
  haltRun(ref: Ref, move: "Paused" | "Stopped") {
    return this.dispatchWhole({ type: "RunsHalted", ids: [idOf(ref)], move })[0];
  }

  /** The run's command exits, and its supervisor winds it down. */
  exitCommand(ref: Ref, code: number) {
    const end = { how: "exited", code, signal: null } as const;
    this.dispatch({ type: "CommandEnded", token: this.run(ref).launch, end });
    return this.windDown(ref);
  }

  /** Does what the supervisor of a halted run does. Returns the run as it is then. */
  windDown(ref: Ref) {
    const { id, launch } = this.run(ref);
    this.dispatchWhole({ type: "CommandGone", id });
    this.stopRunners();
    this.dispatchWhole({ type: "SupervisorDone", id, redacted: [] });
    this.locks.delete(launch);
    return this.run(id);
  }

  /** Lets the started worker at this index run as far as its claim. Returns whether it got the work. */
  claim(index = 0) {
    const [{ kind, token }] = this.starting.splice(index, 1);
    if (this.locks.has(token)) return false;
    const claimed = this.dispatch({ type: "WorkerStarted", kind, token, pid: 1 });
    if (claimed) this.locks.add(token);
    if (claimed && kind === "runner") this.runners.set(token, new Runner(this, token));
    return claimed;
  }

  /** The runner of the agent's open attempt, started if need be. */
  runner(ref: Ref) {
    const { id } = this.store.attempts.openOf(idOf(ref));
    if (!this.runners.has(id)) this.claim(this.starting.findIndex(({ token }) => token === id));
    return this.runners.get(id);
  }

  /** The same, once its provider has taken the prompt. */
  working(ref: Ref) {
    return this.runner(ref).look().acknowledge();
  }

  /** Starts an agent and completes its turn. Returns the agent. */
  idleAgent(options = {}) {
    return this.completeTurn(this.start(options));
  }

  /** The provider answers, and the runner exits. Returns the agent. */
  completeTurn(ref: Ref, text?: string) {
    this.working(ref).complete(text).exit();
    return this.agent(ref);
  }

  /** The provider fails, and the runner exits. Returns the agent. */
  failTurn(ref: Ref) {
    this.working(ref).fail(failure("agent_failed", "It broke.")).exit();
    return this.agent(ref);
  }

  /** The provider asks something, and waits for the answer. Returns the agent. */
  blockTurn(ref: Ref, blocked = blockedOn("question", "Which?")) {
    this.working(ref).report({ type: "blocked", blocked });
    return this.agent(ref);
  }

  /** The provider reports what the turn has cost. It then answers, unless that used up a budget. */
  spend(ref: Ref, cost_usd: number) {
    const runner = this.working(ref).report({ type: "usage", usage: { ...UNKNOWN_USAGE, cost_usd }, requests: 1 });
    if (runner.look().rows) runner.complete();
    runner.exit();
  }

  /** Each runner that has been told to stop, or whose attempt is over, stops its provider and exits. */
  stopRunners() {
    for (const { id } of this.store.attempts.open()) {
      const runner = this.runners.get(id)?.look();
      if (runner?.rows && runner.stopping) runner.stop();
      if (runner && !runner.rows) runner.exit();
    }
  }

  /** Does what `services/sweep` does. */
  sweep() {
    const { store, locks, now } = this;
    for (const work of allWork(store)) {
      const { token } = work;
      if (work.row.pid === null) {
        if (isOverdue(work, now)) this.dispatch({ type: "WorkerMissing", seen: work, stack: null });
        continue;
      }
      if (locks.has(token) && work.kind === "supervisor" && deadlineOf(work.row) <= now)
        this.dispatch({ type: "CommandEnded", token, end: { how: "overdue" } });
      if (locks.has(token) && !isStuck(store, work, now)) continue;
      locks.delete(token);
      if (work.kind === "supervisor") this.dispatch({ type: "SupervisorDied", seen: work, stack: null });
      else if (work.kind === "hook") this.dispatch({ type: "HookEnded", token, failure: { ending: "was cut off" } });
      else this.dispatch({ type: "RunnerGone", attemptId: token, stopped: [], kept: [], measured: measurement() });
    }
    const isDead = (lock: string) => !locks.has(lock);
    for (const id of store.waits.ids().filter(isDead))
      this.dispatch({ type: "WaitEnded", id, targetIds: store.waits.targetsOf(id) });
    for (const lock of store.teams.locks().filter(isDead)) this.dispatch({ type: "TeamAbandoned", lock });
    for (const id of store.intents.ids().filter(isDead)) this.dispatch({ type: "IntentEnded", id, problem: null });
    if (isAnythingDue(this, now)) this.dispatch({ type: "TimePassed" });
    for (const { id, agent_id } of store.attachments.all())
      if (isDead(id) || store.agents.find(agent_id)?.ended_at !== null) this.dispatch({ type: "PersonLeft", id });
    for (const pane of store.panes.due(now, [])) {
      if (pane.closing) this.dispatch({ type: "PaneClosed", pane, stopped: [], toolsKept: false, mayReturn: false });
      else this.dispatch({ type: "PaneMoved", pane, workspace: workspaceOf(this.agent(pane.agent_id)) });
    }
    this.setAlarm();
  }

  /** Does what `orcr tick` does. A loop's next time is always an hour on. */
  tick() {
    const { store } = this;
    this.sweep();
    this.dispatch({ type: "Ticked", files: [], stderr: [] });
    store.vault.finishChanges();
    const due = store.loops
      .due(this.now)
      .map((seen) => ({ seen, next_at: seen.cron && this.now + 3_600_000, dataDir: "/data" }));
    if (due.length > 0) this.dispatch({ type: "LoopsDue", due });
    while (this.dispatch({ type: "BacklogContinued", job: 0 }).more);
  }

  /** Moves the clock on. The alarm goes off once, if its time comes. */
  advance(ms: number) {
    this.now += ms;
    if (this.alarmAt === null || this.alarmAt > this.now) return;
    this.alarmAt = null;
    this.tick();
  }
}
