import { type Key, lookUpKey, recordKey } from "../../core/keys/keys.js";
import { needsRecovery } from "../../core/keys/replay.js";
import { requireBudgetLeft } from "../../core/limits/budgets.js";
import { takeWorkItem } from "../../core/requests/checklist.js";
import { type Blueprint, createAgent, draftAgent } from "../../core/requests/create-agent.js";
import { agentToRecover, makeWay, recoveryPrompt, renewLimits } from "../../core/requests/recovery.js";
import { type Reopening, reopenAgent } from "../../core/requests/reopen.js";
import { senderOf } from "../../core/rights/caller.js";
import { requireCallerLive } from "../../core/rights/lineage.js";
import { requireMayGrant, requireMayRaw, requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability, requireCarried } from "../../core/rights/support.js";
import { catchUp } from "../../core/scheduling/backlog.js";
import { amendEnvironment, variablesOf } from "../../core/secrets/environment.js";
import { traceparentOfCaller } from "../../core/tracing/spans.js";
import type { Tx } from "../../core/transaction/tx.js";
import { addInput } from "../../core/turns/inputs.js";
import { openTurn } from "../../core/turns/open.js";
import type { AgentRow } from "../../store/agents.js";
import { NO_TEAM } from "../../store/teams.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller-environment.js";
import { transition } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { beginWait } from "../waits/open-wait.js";
import type { AgentRequest, TurnRequest } from "./request.js";
import { resolveSettings } from "./settings.js";
import { keyOfTurn } from "./turn-key.js";

export interface Started {
  turn: TurnRow;
  /** Whether the key found the turn, so that nothing was started. */
  replayed: boolean;
  /** The store's cursor just before. */
  cursor: number;
}

/** Who takes the turn: an agent that is yet to be created, or one that exists. */
export type Taker = { blueprint: Blueprint } | ({ agent: AgentRow } & Reopening);

export interface Order {
  taker: Taker;
  request: TurnRequest;
}

export type Begin = (tx: Tx) => Started;

export async function startAgent(call: Call, agent: AgentRequest, turn: TurnRequest): Promise<Started> {
  refuseInSandbox(call.runtime);
  const environment = environmentToPass(call, turn.env);
  const resolved = await resolveSettings(call, agent, variablesOf(environment), turn);
  return startTurn(call, { blueprint: draftAgent(call, agent, resolved, environment) }, turn);
}

export function resumeAgent(call: Call, agent: AgentRow, turn: TurnRequest, recover: boolean): Promise<Started> {
  if (agent.session_id !== null) requireCapability(call.runtime.config, agent, "resume", "a follow-up turn");
  return startTurn(call, { agent, recover, environment: environmentToPass(call, turn.env) }, turn);
}

/** The one way in which a caller starts a turn. */
export async function startTurn(call: Call, taker: Taker, request: TurnRequest): Promise<Started> {
  const [begin] = (await prepareTurns(call, [{ taker, request }], 1)) as [Begin];
  return transition(call.runtime, (tx) => {
    const started = begin(tx);
    if (!started.replayed) requireBudgetLeft(tx, tx.store.agents.get(started.turn.agent_id));
    if (request.workItem !== null) {
      takeWorkItem(tx, request.workItem, { turnId: started.turn.id });
      tx.store.checklist.follow(request.workItem, started.turn.id);
    }
    if (request.awaited) beginWait(tx, call, [started.turn.agent_id]);
    return started;
  });
}

/** Checks the requests, and gives what starts each. Of the checks that their keys call for, `concurrency` run at once. */
export async function prepareTurns(call: Call, orders: Order[], concurrency: number | null): Promise<Begin[]> {
  for (const order of orders) requireAllowed(call, order);
  const keyed = orders.map((order) => ({ ...order, key: keyOfTurn(call, order.taker, order.request) }));
  // A run's later steps may have changed the files on purpose, and it must take the same way as before.
  const replays = keyed.flatMap(({ key, taker, request }) => {
    const { environment } = "agent" in taker ? taker : taker.blueprint;
    return key?.runId === null && request.options.check !== null ? { key, request, environment } : [];
  });
  const misses = replays.length > 0 ? await (await import("./recheck.js")).recheck(call, replays, concurrency) : null;
  return keyed.map(
    ({ key, ...order }) =>
      (tx) =>
        beginTurn(tx, call, order, key, misses),
  );
}

function requireAllowed({ runtime, caller }: Call, { taker, request }: Order): void {
  const subject = "agent" in taker ? taker.agent : taker.blueprint;
  if (request.raw) requireMayRaw(runtime.config, caller, subject);
  requireCarried(runtime.config, subject, request.prompt);
  if (request.options.check !== null) requireUnconfined(caller, "run a --check command");
}

/** `misses` are by turn, so of the callers that saw one check fail, the first redoes the turn and the others join it. */
function beginTurn(tx: Tx, call: Call, order: Order, key: Key | null, misses: Map<number, string> | null): Started {
  const { taker, request } = order;
  const cursor = tx.store.events.lastCursor();
  const earlier = turnOfKey(tx, key);
  const miss = earlier ? misses?.get(earlier.id) : undefined;
  if (earlier && !miss && !needsRecovery(call, earlier)) {
    recordKey(tx, key);
    return { turn: earlier, replayed: true, cursor };
  }
  if ("blueprint" in taker && taker.blueprint.obstacle) throw taker.blueprint.obstacle;
  const turn = earlier ? recoverTurn(tx, call, earlier, taker, request, miss) : queueTurn(tx, call, taker, request);
  // The terms are those of the call that made the agent, whose settings a recovery keeps.
  recordKey(tx, key, { turn_id: turn.id, ...(turn.agent_id !== earlier?.agent_id && { terms: key?.terms }) });
  if (miss) call.warn("A turn that the key stood for no longer passed its check, so it was started again.");
  return { turn, replayed: false, cursor };
}

/** A turn that the backlog is about to end must not be joined. */
function turnOfKey(tx: Tx, key: Key | null): TurnRow | null {
  const { nodes, turns } = tx.store;
  const id = lookUpKey(tx.store, key)?.turn_id;
  if (!id) return null;
  catchUp(tx, nodes.get(turns.get(id).agent_id));
  return turns.find(id);
}

function queueTurn(tx: Tx, call: Call, taker: Taker, request: TurnRequest): TurnRow {
  const { prompt, raw, options, itemVariables } = request;
  requireCallerLive(tx, call.caller.node);
  if ("agent" in taker) catchUp(tx, taker.agent);
  makeWay(tx, call, "agent" in taker ? taker.agent : taker.blueprint, request.member);
  const agent = "agent" in taker ? tx.store.agents.get(taker.agent.id) : createAgent(tx, call, taker.blueprint);
  if ("agent" in taker) {
    // Only here is it known who takes the turn: a key may have led to an agent with other rights.
    requireMayGrant(tx.store, call.caller, agent.settings);
    reopenAgent(tx, agent, taker);
  }
  if (itemVariables) amendEnvironment(tx, agent.id, () => ({ itemVariables }));
  const turn = openTurn(tx, agent, {
    origin: "caller",
    text: prompt,
    options: itemVariables ? { ...options, has_item: true } : options,
    traceparent: traceparentOfCaller(call),
  });
  addInput(tx, turn, { kind: "prompt", text: prompt, raw, ...senderOf(call.caller) });
  return turn;
}

/** Has another go at a key's turn that went wrong, in the same agent if that can be. */
export function recoverTurn(
  tx: Tx,
  call: Call,
  earlier: TurnRow,
  taker: Taker,
  request: TurnRequest,
  miss?: string,
): TurnRow {
  // Its failure must not count against the team that redoes it.
  if (request.member) tx.store.turns.update(earlier, { team_id: NO_TEAM });
  const again = { ...request, prompt: recoveryPrompt(tx, earlier, request, miss) };
  const agent = "agent" in taker ? taker.agent : agentToRecover(tx, earlier, taker.blueprint.path);
  if (!agent) return queueTurn(tx, call, taker, again);
  if ("blueprint" in taker) renewLimits(tx, agent, taker.blueprint);
  const { environment, mcpServers } = "agent" in taker ? taker : taker.blueprint;
  const options = { ...request.options, may_start_over: "blueprint" in taker && !taker.blueprint.source };
  const turn = queueTurn(tx, call, { agent, environment, mcpServers, recover: true }, { ...again, options });
  tx.store.keys.repoint(earlier.id, turn.id);
  return turn;
}
