import { LASTING_FILES } from "../../os/home.js";
import type { AgentRow } from "../../store/agents.js";
import type { Task } from "../../store/backlog.js";
import type { NodeRow } from "../../store/nodes.js";
import { NO_TEAM } from "../../store/teams.js";
import type { TurnRow } from "../../store/turns.js";
import { joinBudget } from "../limits/budgets.js";
import { forgetEnvironment } from "../secrets/environment.js";
import type { Tx } from "../transaction/tx.js";
import { interruptTurn } from "../turns/interrupt.js";
import { endAgent, killNode, settleTurn } from "../turns/settle.js";

/** Does what this transaction has scheduled, as far as it has room. Returns whether any of that is left. */
export function workOff(tx: Tx): boolean {
  for (;;) {
    const ordinal = tx.job === null ? null : tx.store.backlog.next(tx.job);
    if (ordinal === null || tx.room <= 0) return ordinal !== null;
    catchUp(tx, { ordinal });
  }
}

/** Does now what is scheduled for this node. Call it before giving a node new work, which those tasks were not meant for. */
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
  const agent = tx.store.agents.find(node.id);
  const turn = tx.store.turns.newestOf(node.id);
  if (task.do === "kill") killNode(tx, node, task.why);
  if (task.do === "join_budget") joinBudget(tx, task.budget_id, node);
  if (!agent || !turn) return;
  if (task.do === "interrupt") interruptTurn(tx, turn);
  if (task.do === "call_off") callOff(tx, turn);
  if (task.do === "fail" && turn.status === "queued") settleTurn(tx, turn, { status: "failed", error: task.error });
  if (task.do === "end_if_done" && turn.status === "completed" && !agent.ended_at) endAgent(tx, agent, "completed");
  if (task.do === "supersede") tx.store.turns.update(turn, { superseded: true });
  if (task.do === "withdraw" && turn.team_id === task.team_id) withdraw(tx, agent, turn);
}

/** Interrupts a turn. An agent that never began has nothing to go on from, so it also gives up its path. */
function callOff(tx: Tx, turn: TurnRow): void {
  interruptTurn(tx, turn);
  const agent = tx.store.agents.get(turn.agent_id);
  if (agent.status === "idle" && agent.session_id === null) endAgent(tx, agent, "reaped");
}

/** Takes back the turn of a team that was never queued whole, and deletes an agent that was made for it. */
function withdraw(tx: Tx, agent: AgentRow, turn: TurnRow): void {
  const { store, home } = tx;
  store.checklist.unfollow(turn.id);
  if (turn.number > 1) {
    store.turns.update(turn, { team_id: NO_TEAM });
    callOff(tx, turn);
    return;
  }
  store.nodes.remove(agent.id);
  forgetEnvironment(tx, agent.id);
  tx.discards.push(home.dataDir(agent), ...LASTING_FILES.map((kind) => home.lastingFile(kind, agent.id)));
}
