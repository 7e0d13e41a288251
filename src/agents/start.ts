import type { AgentRow } from "../store/agents.js";
import type { TurnRow } from "../store/turns.js";
import { requireBudgetLeft } from "./budgets.js";
import type { Call } from "./call.js";
import { followTurns } from "./checklist.js";
import { type Blueprint, createAgent, draftAgent } from "./create-agent.js";
import { type Key, keyFor, lookUpKey } from "./keys.js";
import { requireCallerLive } from "./lineage.js";
import { addInput, openTurn } from "./open-turn.js";
import { type Reopening, reopenAgent } from "./reopen.js";
import type { AgentRequest, TurnRequest } from "./request.js";
import { environmentToPass, requireMayDirect, requireUnconfined } from "./rights.js";
import { type Resolved, resolveSettings } from "./settings.js";
import { traceparentOfCaller } from "./spans.js";
import { can, requireCapability } from "./support.js";
import { refuseInSandbox, transition } from "./transition.js";
import type { Tx } from "./tx.js";

const RECOVERY_NOTE =
  "You were cut off while working on the request below. Some of your commands may already have had their " +
  "effects, so check before you repeat them.\n\n";

export interface Started {
  turn: TurnRow;
  /** Whether the key found the turn, so that nothing was started. */
  replayed: boolean;
  /** The store's cursor just before. */
  cursor: number;
}

/** Who takes the turn: an agent that is yet to be created, or one that exists. */
export type Taker = { blueprint: Blueprint } | ({ agent: AgentRow } & Reopening);

export async function startAgent(call: Call, agent: AgentRequest, turn: TurnRequest): Promise<Started> {
  refuseInSandbox(call.runtime);
  const environment = environmentToPass(call, turn.env);
  const resolved = await resolveSettings(call, agent, { ...environment.inherited, ...environment.explicit });
  return startTurn(call, { blueprint: draftAgent(call, agent, resolved, environment) }, turn);
}

export function resumeAgent(call: Call, agent: AgentRow, turn: TurnRequest, recover: boolean): Promise<Started> {
  if (agent.session_id !== null) requireCapability(call.runtime.config, agent, "resume", "a follow-up turn");
  return startTurn(call, { agent, recover, environment: environmentToPass(call, turn.env) }, turn);
}

/** The one way in which a caller starts a turn. */
export async function startTurn(call: Call, taker: Taker, request: TurnRequest): Promise<Started> {
  const begin = prepareTurn(call, taker, request);
  return transition(call.runtime, (tx) => {
    const started = begin(tx);
    if (!started.replayed) requireBudgetLeft(tx, tx.store.agents.get(started.turn.agent_id));
    if (request.workItem !== null) followTurns(tx, request.workItem, [started.turn]);
    return started;
  });
}

/** Checks the request, and gives what starts it. A team starts all its turns in one transaction. */
export function prepareTurn(call: Call, taker: Taker, request: TurnRequest): (tx: Tx) => Started {
  const { runtime, caller } = call;
  const subject = "agent" in taker ? taker.agent : taker.blueprint;
  if (request.raw) requireUnconfined(caller, "run a provider's own commands with --raw");
  if (request.raw) requireCapability(runtime.config, subject, "raw", "--raw");
  if (request.options.check !== null) requireUnconfined(caller, "run a --check command");
  const key = keyFor(call, request.key, identityOf(taker, subject, request));
  return (tx) => {
    const cursor = tx.store.events.lastCursor();
    const earlier = keyedTurn(tx, key);
    if (earlier && !earlier.error) return { turn: earlier, replayed: true, cursor };
    const recovery = earlier && recoveryOf(tx, earlier, taker);
    const prompt = recovery?.agent.session_id && earlier?.delivery !== "not_sent" ? RECOVERY_NOTE : "";
    const turn = queueTurn(tx, call, recovery ?? taker, { ...request, prompt: prompt + request.prompt });
    if (key) tx.store.keys.insert({ ...key, turn_id: turn.id }, "REPLACE");
    return { turn, replayed: false, cursor };
  };
}

function queueTurn(tx: Tx, call: Call, taker: Taker, { prompt, raw, options }: TurnRequest): TurnRow {
  const { node, address } = call.caller;
  requireCallerLive(tx, node);
  const agent = "agent" in taker ? tx.store.agents.get(taker.agent.id) : createAgent(tx, call, taker.blueprint);
  if ("agent" in taker) {
    // Only here is it known who takes the turn: a key may have led to an agent with other rights.
    requireMayDirect(call.caller, agent);
    reopenAgent(tx, agent, taker);
  }
  const turn = openTurn(tx, agent, {
    origin: "caller",
    text: prompt,
    options,
    requesterId: node?.id ?? null,
    traceparent: traceparentOfCaller(call),
  });
  addInput(tx, turn, { kind: "prompt", text: prompt, raw, sender: address, sender_id: node?.id ?? null });
  return turn;
}

function identityOf(
  taker: Taker,
  { provider, settings }: Omit<Resolved, "budgetUsd">,
  request: TurnRequest,
): unknown[] {
  const who = "agent" in taker ? [taker.agent.id] : [provider, settings.model, settings.cwd];
  return [...who, request.prompt, request.options.schema, request.options.check];
}

function keyedTurn(tx: Tx, key: Key | null): TurnRow | null {
  const id = lookUpKey(tx.store, key)?.turn_id ?? null;
  return id === null ? null : tx.store.turns.get(id);
}

/** A key whose turn went wrong goes on in the same agent, unless that has moved on or has lost its session. */
function recoveryOf(tx: Tx, earlier: TurnRow, taker: Taker): Extract<Taker, { agent: AgentRow }> | null {
  const agent = tx.store.agents.get(earlier.agent_id);
  if ("agent" in taker) return { ...taker, agent, recover: true };
  const usable = earlier.error?.code !== "continuity_unverified" && can(tx.config, agent, "resume");
  if (!usable || tx.store.turns.newestOf(agent.id)?.id !== earlier.id) return null;
  return { agent, recover: true, environment: taker.blueprint.environment };
}
