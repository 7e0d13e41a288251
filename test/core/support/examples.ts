import { failure } from "../../../src/contract/errors.js";
import { blockedOn } from "../../../src/contract/session.js";
import { workspaceOf } from "../../../src/core/turns/placement.js";
import { type Core, idOf } from "./core.js";
import type { Runner } from "./runner.js";

// What the example tests of turns and attempts set up and look at.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export const FAILURE = failure("agent_failed", "no luck");
export const OVERLOAD = failure("agent_failed", "Overloaded.", { retryable: true });
export const APPROVAL = blockedOn("permission", "May I?", { tool: "shell", input: { command: "make" } });
export const LOGIN = blockedOn("login", "Not logged in.");

export function usageLimit(resetsAt: number | null = null) {
  return blockedOn("limit", "Usage limit reached.", { resets_at: resetsAt && new Date(resetsAt).toISOString() });
}

export function standby(provider: string, model: string | null = null, host = "headless") {
  return { provider, model, host, effort: null, command: [provider], provider_home: {} };
}

type Ref = Parameters<typeof idOf>[0];
type Order = Parameters<Core["start"]>[0];

/** Starts an agent whose provider has taken the prompt. */
export function working(core: Core, order?: Order) {
  return core.working(core.start(order));
}

/** Starts an agent that has completed a turn, and whose runner has gone. */
export function idle(core: Core, order?: Order) {
  return working(core, order).complete().exit();
}

export function statuses(core: Core, ...refs: Ref[]) {
  return refs.map((ref) => core.agent(ref).status);
}

/** The data of the agent's events of one type. */
export function logged(core: Core, ref: Ref, type: string) {
  return core.store.events.ofAgent(idOf(ref)).flatMap((event) => (event.type === type ? [event.data] : []));
}

export function unread(core: Core, ref: Ref) {
  return core.store.inputs.unread(idOf(ref)).map(({ text }) => text);
}

/** The first message that the agent's current attempt gives its provider. */
export function promptOf(core: Core, ref: Ref) {
  return core.working(ref).taken[0].text;
}

/** The latest transaction's effects of one type. */
export function effects(core: Core, type: string) {
  return core.effects.filter((effect) => effect.type === type);
}

/** Every row of the store, as text. */
export function dump({ store: { db } }: Core) {
  const tables = db.column("SELECT name FROM sqlite_master WHERE type = 'table'");
  return JSON.stringify(tables.map((table) => [table, db.all(`SELECT * FROM ${table}`)]));
}

/** Returns a function that ends the wait. */
export function waitFor(core: Core, waiter: Ref, targets: Ref[], how = {}) {
  const [wait, targetIds] = [core.openWait(core.caller(waiter), how), targets.map(idOf)];
  core.dispatch({ type: "WaitBegan", wait, targetIds });
  return () => core.dispatch({ type: "WaitEnded", id: wait.id, targetIds });
}

/** A person views the agent's pane or, with `reopening`, opens its session. Returns a function by which they leave. */
export function attach(core: Core, ref: Ref, reopening = null) {
  const id = core.newId();
  core.locks.add(id);
  core.dispatch({ type: "PersonAttached", id, agentId: idOf(ref), takeover: false, reopening });
  return () => core.dispatch({ type: "PersonLeft", id });
}

/** The runner opens a pane and, unless `handedBack` is false, records how far it has read. */
export function addPane(core: Core, runner: Runner, { handedBack = true } = {}) {
  const agent = core.agent(runner);
  const place = { host: "tmux", program: "tmux", session: "orcr" } as const;
  const row = { id: core.newId(), agent_id: agent.id, label: agent.path, place, fingerprint: "" };
  const pane = core.dispatch({ type: "PaneAdded", pane: { ...row, workspace: workspaceOf(agent) } });
  const progress = handedBack ? { pid: 1, journal_offset: 0, session: null, transcript: null } : null;
  core.dispatch({ type: "PaneUpdated", pane, changes: { location: "%1", progress } });
  return runner;
}

export function idleInPane(core: Core, order?: Order) {
  const runner = addPane(core, working(core, { host: "tmux", ...order }))
    .complete()
    .exit();
  const seen = paneOf(core, runner);
  if (seen) core.dispatch({ type: "PaneReviewed", seen, exited: false, typed: null });
  return runner;
}

export function paneOf(core: Core, ref: Ref) {
  return core.store.panes.of(idOf(ref));
}

/** A person types a prompt in the agent's pane, while no runner has it. */
export function typeInPane(core: Core, ref: Ref, typed = "typed by a person") {
  core.dispatch({ type: "PaneReviewed", seen: paneOf(core, ref), exited: false, typed });
}
