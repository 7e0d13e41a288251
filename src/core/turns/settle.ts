import type { Failure } from "../../contract/errors.js";
import { type ExitReason, isGoodEnd } from "../../contract/vocabulary.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { TurnRow } from "../../store/turns.js";
import { killedFailure } from "../failures/turn.js";
import { queueRunEndedHook, queueTurnEndedHook } from "../hooks/hooks.js";
import { keepFingerprints, redact } from "../secrets/redaction.js";
import { moveAgent } from "../states/agent.js";
import { moveRun } from "../states/run.js";
import { moveTurn, type TurnMove } from "../states/turn.js";
import { closeSpan } from "../tracing/spans.js";
import { log, schedule, type Tx, wakeRunners } from "../transaction/tx.js";
import { releaseAttempt } from "./attempts.js";
import { isMail, setInputState } from "./inputs.js";
import { notifyParent, startMailTurn } from "./mailbox.js";
import { isInPersonsHands, placePane } from "./placement.js";
import { closeSnapshot } from "./snapshots.js";
import { scheduleCleanup } from "./worktree.js";

// How a turn ends, and what follows from that for its agent and the agents around it.

interface Outcome extends Partial<Pick<TurnRow, "text" | "output" | "native_status" | "semantic_outcome">> {
  error: Failure | null;
}

/** How the agent ends after each of these moves. With null it stays. `Killed` and `Replaced` go through `closeTurn`. */
const AGENT_ENDS = {
  Completed: null,
  Interrupted: null,
  Failed: "failed",
  TimedOut: "timeout",
  RunnerLost: "lost",
  ProviderLost: "lost",
} as const satisfies Partial<Record<TurnMove, ExitReason | "lost" | null>>;

/** Ends an open turn and tells the parent. The agent then takes its mail as a new turn, rests or ends. */
export function settleTurn(tx: Tx, open: TurnRow, move: keyof typeof AGENT_ENDS, outcome: Outcome): void {
  const calledOff = move === "Interrupted" ? tx.store.inputs.ofTurn(open, "pending") : [];
  const turn = closeTurn(tx, open, move, outcome);
  const agent = tx.store.agents.get(turn.agent_id);
  notifyParent(tx, agent, turn);
  const end = AGENT_ENDS[move];
  if (end) endAgent(tx, agent, end);
  else if (!startMailTurn(tx, agent, calledOff)) idleOrEnd(tx, agent);
  endFinishedAncestors(tx, agent);
}

/** Only records the outcome. The caller is about to end the agent, or to give it another turn. */
export function closeTurn(tx: Tx, open: TurnRow, move: TurnMove, { error, ...answer }: Outcome): TurnRow {
  const { attempts, images, inputs } = tx.store;
  releaseAttempt(tx, open);
  images.release(open.id);
  for (const input of inputs.ofTurn(open, "pending")) {
    // Mail that never left waits for the next turn.
    if (isMail(input)) inputs.update(input, { turn_id: null });
    else setInputState(tx, input, "dropped");
  }
  const { value, names } = redact(tx, open.agent_id, answer);
  const turn = moveTurn(tx, tx.store.turns.absorbEntries(open), move, {
    ...value,
    ...{ stopped_at: tx.now, ended_at: tx.now, not_before: null, deadline_at: null, blocked: null },
    error: error && redact(tx, open.agent_id, error).value,
    redacted: "text" in answer ? names : open.redacted,
    reports: open.reports + 1,
    // A runner that is still there has yet to say which processes it stops.
    stopped_processes: open.stopped_processes ?? (attempts.openOf(open.agent_id)?.turn_id === open.id ? null : []),
  });
  log(tx, turn, { type: "outcome", data: { status: turn.status, error: turn.error } });
  closeSpan(tx, turn.agent_id, turn);
  queueTurnEndedHook(tx, turn);
  return closeSnapshot(tx, turn);
}

/** Leaves an agent that has no open turn idle, or ends it if it was started for this one answer. */
export function idleOrEnd(tx: Tx, { id }: Pick<AgentRow, "id">): void {
  const { agents, turns } = tx.store;
  const agent = agents.get(id);
  const { gc } = agent.settings;
  const done = gc === "immediate" && turns.newestOf(id)?.status === "completed";
  if (done && !isExpectingMail(tx, agent) && !isInPersonsHands(tx, id)) endAgent(tx, agent, "completed");
  else
    agents.update(agent.status === "idle" ? agent : moveAgent(tx, id, "TurnOver"), {
      gc_at: gc === "never" ? null : tx.now + tx.config.park_after,
    });
}

/** Ends an idle agent that was started for one answer, unless it still expects mail. */
export function endIfDone(tx: Tx, id: string): void {
  const agent = tx.store.agents.find(id);
  if (agent?.status === "idle" && agent.settings.gc === "immediate") idleOrEnd(tx, agent);
}

export function isExpectingMail({ store }: Tx, agent: AgentRow): boolean {
  return store.turns.anyActiveBelow(agent.id) || store.inputs.unread(agent.id).length > 0;
}

/** An agent that ends badly takes its descendants with it. */
export function endAgent(tx: Tx, { id }: Pick<AgentRow, "id">, reason: ExitReason | "lost"): void {
  const moved = reason === "lost" ? moveAgent(tx, id, "Lost") : moveAgent(tx, id, "Ended", reason);
  keepFingerprints(tx, id);
  const agent = endNode(tx, moved);
  placePane(tx, agent);
  scheduleCleanup(tx, agent);
  if (!isGoodEnd(reason)) killDescendants(tx, agent);
}

/** Frees the node's path, and deletes its secrets. */
export function endNode<Node extends NodeRow>(tx: Tx, node: Node): Node {
  tx.store.nodes.update(node, { ended_at: tx.now });
  if (node.kind === "run") queueRunEndedHook(tx, node.id);
  tx.store.vault.remove(node.id);
  wakeRunners(tx);
  return { ...node, ended_at: tx.now };
}

/** `why` completes "was killed". A run's supervisor sees that it was stopped, and stops its command. */
export function killNode(tx: Tx, node: NodeRow, why: string): void {
  if (node.ended_at !== null) return;
  if (node.kind === "run") {
    killDescendants(tx, endNode(tx, moveRun(tx, node.id, "Stopped", { stopped_at: tx.now, error: null })));
    return;
  }
  const turn = tx.store.turns.openOf(node.id);
  if (turn) closeTurn(tx, turn, "Killed", { error: killedFailure(node, why) });
  endAgent(tx, node, "killed");
  endFinishedAncestors(tx, node);
}

/** Spares those started with `--detach`, and all below them. */
export function killDescendants(tx: Tx, owner: NodeRow): void {
  schedule(tx, { do: "kill", why: ` because ${owner.path} ended` }, tx.store.nodes.liveOwnedBy(owner.id));
}

/** Ends the ancestors that stayed only because this descendant might have written to them. */
function endFinishedAncestors(tx: Tx, descendant: NodeRow): void {
  for (const { id } of tx.store.nodes.ancestorsOf(descendant)) endIfDone(tx, id);
}
