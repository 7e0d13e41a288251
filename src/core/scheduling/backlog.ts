import type { AgentRow } from "../../store/agents.js";
import type { Task } from "../../store/backlog.js";
import type { NodeRow } from "../../store/nodes.js";
import { NO_TEAM } from "../../store/teams.js";
import type { TurnRow } from "../../store/turns.js";
import { joinBudget } from "../limits/budgets.js";
import { avoidLimit } from "../outages/usage-limit.js";
import type { Tx } from "../transaction/tx.js";
import { schedule } from "../transaction/tx.js";
import { interruptTurn } from "../turns/interrupt.js";
import { endAgent, killNode, settleTurn } from "../turns/settle.js";
import { collectGarbage } from "./gc.js";

/** Does what this transaction has scheduled, as far as it has room. Returns whether any of that is left. */
export function runBacklog(tx: Tx): boolean {
  for (;;) {
    const ordinal = tx.job === null ? null : tx.store.backlog.next(tx.job);
    if (ordinal === null || tx.room <= 0) return ordinal !== null;
    catchUp(tx, { ordinal });
  }
}

/** Does this node's tasks now. Call it before giving the node new work, so that an old task doesn't hit that work. */
export function catchUp(tx: Tx, { ordinal }: Pick<NodeRow, "ordinal">): void {
  const tasks = tx.store.backlog.take(ordinal);
  if (tasks.length > 0) tx.room--;
  // The newest kill names the nearest ancestor that ended, and it leaves nothing for another task to do.
  const kill = tasks.findLast((task) => task.do === "kill");
  for (const task of [...tasks.filter((one) => one.do !== "kill"), ...(kill ? [kill] : [])]) {
    const node = tx.store.nodes.withOrdinal(ordinal);
    if (node) perform(tx, task, node);
  }
}

function perform(tx: Tx, task: Task, node: NodeRow): void {
  if (task.do === "kill") killNode(tx, node, task.why);
  else if (task.do === "join_budget") joinBudget(tx, task.budget_id, node);
  else performOnTurn(tx, task, node);
}

function performOnTurn(tx: Tx, task: Task, node: NodeRow): void {
  const agent = tx.store.agents.find(node.id);
  const turn = tx.store.turns.newestOf(node.id);
  if (!agent || !turn) return;
  if (task.do === "interrupt") interruptTurn(tx, { turnId: turn.id });
  if (task.do === "call_off") callOff(tx, turn);
  if (task.do === "fail" && turn.status === "queued") settleTurn(tx, turn, "Failed", { error: task.error });
  if (task.do === "avoid_limit") avoidLimit(tx, { agent, turn });
  if (task.do === "end_if_done" && turn.status === "completed" && !agent.ended_at) endAgent(tx, agent, "completed");
  if (task.do === "supersede" && turn.team_id !== null) tx.store.turns.update(turn, { superseded: true });
  if (task.do === "withdraw" && turn.team_id === task.team_id) withdraw(tx, agent, turn);
}

/** Interrupts a turn, and ends its agent too if that has no session to go on from. */
function callOff(tx: Tx, turn: TurnRow): void {
  interruptTurn(tx, { turnId: turn.id });
  const agent = tx.store.agents.get(turn.agent_id);
  if (agent.status === "idle" && agent.session_id === null) endAgent(tx, agent, "reaped");
}

/** Takes back the turn of a team that was never queued whole, and deletes an agent that was made for it. */
function withdraw(tx: Tx, agent: AgentRow, turn: TurnRow): void {
  const { store } = tx;
  store.checklist.unfollow(turn.id);
  if (turn.number > 1) {
    store.turns.update(turn, { team_id: NO_TEAM });
    callOff(tx, turn);
    return;
  }
  deleteNode(tx, agent);
}

/** Deletes a node with all its rows. It stays in the trash until its files are known to be gone too. */
export function deleteNode(tx: Tx, { id, path, ended_at }: NodeRow): void {
  const { store, effects } = tx;
  for (const predecessor of store.agents.predecessorsOf(id)) deleteNode(tx, predecessor);
  store.nodes.remove(id);
  if (ended_at === null) store.vault.remove(id);
  store.trash.insert({ id, path });
  effects.push({ type: "RemoveData", node: { id, path } });
}

/** A caller's task for any number of nodes. Returns the ids of the live nodes below them, which a kill will reach too. */
export function scheduleTask(
  tx: Tx,
  { task, nodes }: { task: Task; nodes: Pick<NodeRow, "id" | "ordinal">[] },
): string[] {
  schedule(
    tx,
    task,
    nodes.map(({ ordinal }) => ordinal),
  );
  return tx.store.nodes.liveBelow(nodes.map(({ id }) => id));
}

/** Does the next part of this job and all later ones. Job 0 is everything, overdue garbage collection included. */
export function continueBacklog(tx: Tx, { job }: { job: number }): { more: boolean } {
  tx.job = job;
  let more = runBacklog(tx);
  if (job === 0) more = collectGarbage(tx) || more;
  if (more) tx.store.meta.set("backlog_worked_at", tx.now);
  return { more };
}
