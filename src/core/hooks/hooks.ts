import { tailOf } from "../../contract/clip.js";
import { LIMITS } from "../../contract/limits.js";
import { scriptVariables } from "../../contract/variables.js";
import { HOOKS, type HookName } from "../../contract/vocabulary.js";
import type { Environment } from "../../os/environment.js";
import type { HookRow } from "../../store/hooks.js";
import type { TurnRow } from "../../store/turns.js";
import { findEnvironment } from "../secrets/environment.js";
import { keepFingerprints, redact } from "../secrets/redaction.js";
import type { Tx } from "../transaction/tx.js";
import { hasListedProcesses } from "../views/agents.js";
import { runEnvelope, turnEnvelope } from "./envelopes.js";

// A hook is a row from the transaction that changes the status, and the row keeps the envelope of that moment. A worker
// claims the row before it runs the user's program, so a crash may cut a hook short, but never runs it twice.

export interface HookFailure {
  /** Follows "The hook", as in "exited with code 3". */
  ending: string;
  exit_code?: number | null;
  stderr?: string | null;
}

type Call = Pick<HookRow, "name" | "node_id" | "turn_id" | "depth">;

/** The envelope is taken at once, since the same transaction may unblock the turn. */
export function queueBlockedHook(tx: Tx, turn: TurnRow): void {
  if (!tx.config.hooks.blocked) return;
  const call = callFor("blocked", turn);
  // An answer starts no new turn, so depth doesn't stop a hook and an agent that answer each other for ever.
  if (turn.reports > LIMITS.hook_blocks)
    logFailure(tx, call, { ending: `was not run, since this turn has blocked over ${LIMITS.hook_blocks} times` });
  else {
    const blocked = tx.store.turns.get(turn.id);
    const variables = { ORCR_HOOK_QUESTION: `${blocked.agent_id}:${blocked.id}:${blocked.reports}` };
    queue(tx, call, { state: "waiting", envelope: turnEnvelope(tx, blocked), variables });
  }
}

/** The turn as it was when it blocked, if this is the environment of that agent's `blocked` hook. */
export function askedOfHook(env: Environment, agentId: string): Pick<TurnRow, "id" | "reports"> | null {
  const [asker, id, reports] = env.ORCR_HOOK_QUESTION?.split(":") ?? [];
  return asker === agentId ? { id: Number(id), reports: Number(reports) } : null;
}

export function queueTurnEndedHook(tx: Tx, turn: TurnRow): void {
  if (tx.config.hooks.turn_ended) queue(tx, callFor("turn_ended", turn), { state: "held" });
}

/** Call it before the run's environment file is deleted, since its command may hold a secret from there. */
export function queueRunEndedHook(tx: Tx, id: string): void {
  if (!tx.config.hooks.run_ended) return;
  keepFingerprints(tx, id);
  const depth = tx.store.runs.get(id).hook_depth + 1;
  queue(tx, { name: "run_ended", node_id: id, turn_id: null, depth }, { state: "held" });
}

function callFor(name: HookName, { id, agent_id, hook_depth }: TurnRow): Call {
  return { name, node_id: agent_id, turn_id: id, depth: hook_depth + 1 };
}

function queue(tx: Tx, call: Call, start: Partial<HookRow>): void {
  const { store } = tx;
  const saved = findEnvironment(store, call.node_id);
  const script =
    call.turn_id === null ? saved?.inherited.ORCR_MOCK_SCRIPT : store.agents.get(call.node_id).settings.mock_script;
  const variables = { ...saved?.account, ...start.variables, ...scriptVariables(script || undefined) };
  if (call.depth > LIMITS.hook_depth)
    logFailure(tx, call, { ending: `was not run, since a chain of ${LIMITS.hook_depth} hooks led to this` });
  else store.hooks.insert({ ...call, ...start, variables, id: tx.newId() });
}

/** Ends every transaction: completes the envelopes that it can, and starts a worker for each hook that has room. */
export function launchHooks(tx: Tx): void {
  const names = HOOKS.filter((name) => tx.config.hooks[name]);
  if (names.length === 0) return;
  const { hooks } = tx.store;
  for (const hook of hooks.held()) {
    if (!tx.store.nodes.find(hook.node_id)) forget(tx, hook);
    else if (hook.turn_id === null) reportRun(tx, hook);
    else reportTurn(tx, hook, tx.store.turns.get(hook.turn_id));
  }
  const launched = hooks.launched();
  // Starting processes would slow a large kill, so the ends wait until it is done. A question doesn't.
  const isBusy = tx.store.backlog.next() !== null;
  for (const name of names.filter((one) => one === "blocked" || !isBusy)) {
    const room = LIMITS.hooks_at_once - launched.filter((hook) => hook.name === name).length;
    for (const hook of hooks.nextWaiting(name, Math.max(room, 0))) {
      hooks.update(hook, { state: "launched", launches: 1, launched_at: tx.now });
      tx.effects.push({ type: "StartWorker", kind: "hook", token: hook.id });
    }
  }
}

/** Like a waiting verb, it waits for a runner that has yet to measure the files and to list the processes it stops. */
function reportTurn(tx: Tx, hook: HookRow, turn: TurnRow): void {
  const isWhole = !turn.changes_due && hasListedProcesses(tx.store, turn);
  if (isWhole || hook.envelope === null)
    tx.store.hooks.update(hook, {
      state: isWhole ? "waiting" : "held",
      envelope: turnEnvelope(tx, turn, hook.envelope),
    });
}

/** A run can't be resumed before its processes are gone, which is when its report is whole. */
function reportRun(tx: Tx, hook: HookRow): void {
  const run = tx.store.runs.get(hook.node_id);
  if (run.launch === null) tx.store.hooks.update(hook, { state: "waiting", envelope: runEnvelope(tx, run) });
}

/** None of the hook's processes is left. Its worker reports that or else the sweep, and the first report stands. */
export function endHook(tx: Tx, { token, failure }: { token: string; failure: HookFailure | null }): void {
  const hook = tx.store.hooks.find(token);
  if (!hook) return;
  if (failure) logFailure(tx, hook, failure);
  tx.effects.push({ type: "RemoveLock", token }, { type: "RemoveStderr", token });
  forget(tx, hook);
}

/** Follows a change of config. Unsetting a hook is how a user calls off those that have not started. */
export function dropUnsetHooks(tx: Tx): void {
  const { hooks } = tx.config;
  for (const name of HOOKS) if (!hooks[name]) for (const hook of tx.store.hooks.unlaunched(name)) forget(tx, hook);
}

/** The files of a deleted node have stayed for its hooks. */
function forget({ store, effects }: Tx, { id, node_id }: HookRow): void {
  store.hooks.remove(id);
  const node = store.trash.find(node_id);
  if (node) effects.push({ type: "RemoveData", node });
}

/** A deleted node has no log. */
function logFailure(tx: Tx, { name, node_id, turn_id }: Call, { ending, exit_code = null, stderr }: HookFailure): void {
  const { events, nodes, turns } = tx.store;
  if (!nodes.find(node_id)) return;
  const said = redact(tx, node_id, { message: `The hook ${name} ${ending}.`, stderr: stderr ?? "" }).value;
  const data = { hook: name, message: said.message, exit_code, stderr: tailOf(said.stderr, LIMITS.event_text_chars) };
  events.append(node_id, turns.find(turn_id)?.number ?? null, tx.now, { type: "hook_failed", data });
}
