import type { Environment } from "../../os/environment.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoredImage } from "../../store/images.js";
import { NO_TEAM } from "../../store/teams.js";
import type { TurnOptions, TurnRow } from "../../store/turns.js";
import { hookDepthOf } from "../hooks/depth.js";
import { type Key, lookUpKey, recordKey } from "../keys/keys.js";
import { needsRecovery } from "../keys/replay.js";
import { requireBudgetLeft } from "../limits/budgets.js";
import { type Caller, senderOf } from "../rights/caller.js";
import { requireCallerLive } from "../rights/lineage.js";
import { requireMayGrant } from "../rights/rights.js";
import { requireCapability } from "../rights/support.js";
import { catchUp } from "../scheduling/backlog.js";
import { amendEnvironment } from "../secrets/environment.js";
import type { Tx } from "../transaction/tx.js";
import { addInput } from "../turns/inputs.js";
import { openTurn } from "../turns/open.js";
import { takeWorkItem } from "./checklist.js";
import { type Blueprint, createAgent } from "./create-agent.js";
import { agentToRecover, freePath, recoveryPrompt, renewLimits } from "./recovery.js";
import { type Reopening, reopenAgent } from "./reopen.js";
import { addWaits, type Wait } from "./waits.js";

// How a caller's prompt becomes a turn: of a new agent, of one that exists, or of the one that its key stands for.

/** Who is to take a turn: an agent that is yet to be created, or one that exists. */
export type Assignee<New = Blueprint> =
  ({ blueprint: New } & Partial<Pick<Reopening, "mcpConfigs">>) | ({ agent: AgentRow } & Reopening);

export interface TurnRequest {
  prompt: string;
  raw: boolean;
  options: TurnOptions;
  images?: StoredImage[];
  /** The request alone, where `prompt` has a note of orcr's before it. */
  task?: string;
  /** For a member of a fan-out: what tells its check which item it has. */
  itemVariables?: Environment;
  /** Whether it is for a member of a team, which takes its path from a member that an earlier team left there. */
  member?: boolean;
}

/** One prompt, and who it is for. */
export interface Order {
  assignee: Assignee;
  request: TurnRequest;
  key?: Key | null;
  /** Set if the key's turn completed but no longer passes its check. It names the turn, so that only one caller redoes it. */
  miss?: { turnId: number; reason: string };
}

export interface Started {
  turn: TurnRow;
  /** Whether the key found the turn, so that nothing was started. */
  replayed: boolean;
  /** The log's cursor just before. */
  cursor: number;
}

/** The caller's `wait` begins in the same transaction, so the turn can't end before it. */
export function startTurn(
  tx: Tx,
  { caller, order, workItem, wait }: { caller: Caller; order: Order; workItem: number | null; wait: Wait | null },
): Started {
  const started = placeOrder(tx, caller, order);
  const { id, agent_id } = started.turn;
  if (!started.replayed) requireBudgetLeft(tx, tx.store.agents.get(agent_id));
  if (workItem !== null) {
    takeWorkItem(tx, workItem, { turnId: id });
    tx.store.checklist.follow(workItem, id);
  }
  addWaits(tx, { wait, targetIds: [agent_id] });
  return started;
}

/** Replays or recovers the turn that the key stands for, or else queues a new one. */
export function placeOrder(tx: Tx, caller: Caller, order: Order): Started {
  const { assignee, key = null } = order;
  const cursor = tx.store.events.lastCursor();
  const earlier = turnOfKey(tx, key);
  const miss = earlier && order.miss?.turnId === earlier.id ? order.miss : undefined;
  if (earlier && !miss && !needsRecovery(tx.store, caller, earlier)) {
    recordKey(tx, key);
    return { turn: earlier, replayed: true, cursor };
  }
  if ("blueprint" in assignee && assignee.blueprint.obstacle) throw assignee.blueprint.obstacle;
  const turn = earlier ? recoverTurn(tx, caller, earlier, { ...order, miss }) : queueTurn(tx, caller, order);
  // The key keeps the terms of the call that made the agent, whose settings a recovery keeps too.
  recordKey(tx, key, { turn_id: turn.id, ...(turn.agent_id !== earlier?.agent_id && { terms: key?.terms }) });
  return { turn, replayed: false, cursor };
}

/** Tries a key's turn again that went wrong, in the same agent if that can be. */
export function recoverTurn(tx: Tx, caller: Caller, earlier: TurnRow, { assignee, request, miss }: Order): TurnRow {
  // Its failure must not count against the team that redoes it.
  if (request.member) tx.store.turns.update(earlier, { team_id: NO_TEAM });
  const again = { ...request, task: request.prompt, prompt: recoveryPrompt(tx, earlier, request, miss?.reason) };
  const agent = "agent" in assignee ? assignee.agent : agentToRecover(tx, earlier, assignee.blueprint.path);
  if (!agent) return queueTurn(tx, caller, { assignee, request: again });
  if ("blueprint" in assignee) renewLimits(tx, agent, assignee.blueprint);
  const { environment, mcpServers } = "agent" in assignee ? assignee : assignee.blueprint;
  const options = { ...request.options, may_start_over: "blueprint" in assignee && !assignee.blueprint.source };
  const fallback = "agent" in assignee ? assignee.fallback : undefined;
  const same = { agent, environment, mcpServers, mcpConfigs: assignee.mcpConfigs ?? {}, fallback, recover: true };
  const turn = queueTurn(tx, caller, { assignee: same, request: { ...again, options } });
  tx.store.keys.repoint(earlier.id, turn.id);
  return turn;
}

/** Does the backlog's tasks for its agent first, since a turn that is about to be ended must not be joined. */
function turnOfKey(tx: Tx, key: Key | null): TurnRow | null {
  const { nodes, turns } = tx.store;
  const id = lookUpKey(tx.store, key)?.turn_id;
  if (!id) return null;
  catchUp(tx, nodes.get(turns.get(id).agent_id));
  return turns.find(id);
}

function queueTurn(tx: Tx, caller: Caller, { assignee, request }: Order): TurnRow {
  const { prompt, task = prompt, raw, options, images = [], itemVariables } = request;
  requireCallerLive(tx, caller.node);
  if ("agent" in assignee) catchUp(tx, assignee.agent);
  freePath(tx, caller, "agent" in assignee ? assignee.agent : assignee.blueprint, request.member);
  const agent =
    "agent" in assignee ? tx.store.agents.get(assignee.agent.id) : createAgent(tx, caller, assignee.blueprint);
  if ("agent" in assignee) {
    // Only here is it known who takes the turn: a key may have led to an agent with other rights.
    requireMayGrant(tx.store, caller, agent.settings);
    // A fallback may have given it another provider since the caller looked.
    if (images.length > 0) requireCapability(tx, agent, "image", "--image");
    reopenAgent(tx, agent, assignee);
  }
  if (itemVariables) amendEnvironment(tx, agent.id, () => ({ itemVariables }));
  const turn = openTurn(tx, agent, {
    origin: "caller",
    text: task,
    options: itemVariables ? { ...options, has_item: true } : options,
    traceparent: caller.traceparent,
    hook_depth: hookDepthOf(tx, caller),
  });
  addInput(tx, turn, { kind: "prompt", text: prompt, raw, with_images: images.length > 0, ...senderOf(caller) });
  tx.store.images.add(turn.id, images);
  return turn;
}
