import type { Failure } from "../../contract/errors.js";
import type { ExitReason, TurnStatus } from "../../contract/vocabulary.js";
import { isGoodEnd } from "../../contract/vocabulary.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { TurnRow } from "../../store/turns.js";
import { forgetEnvironment } from "../secrets/environment.js";
import { redact } from "../secrets/redaction.js";
import { closeSpan } from "../tracing/spans.js";
import { killedFailure } from "../transaction/failures.js";
import { emit, schedule, setStatus, type Tx } from "../transaction/tx.js";
import { releaseAttempt } from "./attempts.js";
import { isMail, setInputState } from "./inputs.js";
import { notifyParent, startMailTurn } from "./mailbox.js";
import { isInPersonsHands, placePane } from "./placement.js";
import { scheduleCleanup } from "./worktree.js";

interface Outcome extends Partial<Pick<TurnRow, "text" | "output" | "native_status" | "semantic_outcome">> {
  status: Exclude<TurnStatus, "queued" | "running" | "blocked">;
  error: Failure | null;
}

const AGENT_ENDS = { failed: "failed", killed: "killed", timed_out: "timeout", lost: "lost" } as const;

/** Gives an open turn its one outcome, and draws all that follows for its agent, its parent and its descendants. */
export function settleTurn(tx: Tx, turn: TurnRow, outcome: Outcome): void {
  const { status } = outcome;
  const calledOff = status === "interrupted" ? tx.store.inputs.ofTurn(turn, "pending") : [];
  closeTurn(tx, turn, outcome);
  const agent = tx.store.agents.get(turn.agent_id);
  notifyParent(tx, agent, turn);
  if (status !== "completed" && status !== "interrupted") endAgent(tx, agent, AGENT_ENDS[status]);
  else if (!startMailTurn(tx, agent, calledOff)) rest(tx, agent);
  restWaitingAncestors(tx, agent);
}

/** Records the outcome and nothing more, for a caller that is about to give the agent another turn. */
export function closeTurn(tx: Tx, turn: TurnRow, outcome: Outcome): void {
  releaseTurn(tx, turn);
  for (const input of tx.store.inputs.ofTurn(turn, "pending")) {
    // Mail that never left waits for the next turn.
    if (isMail(input)) tx.store.inputs.update(input, { turn_id: null });
    else setInputState(tx, input, "dropped");
  }
  const times = { stopped_at: tx.now, ended_at: tx.now, not_before: null, deadline_at: null };
  const { error, ...answer } = outcome;
  const { value, names } = redact(tx, turn.agent_id, answer);
  const told = {
    ...value,
    error: error && redact(tx, turn.agent_id, error).value,
    redacted: "text" in answer ? names : turn.redacted,
  };
  // A runner that is still there has yet to say what it stops.
  const stopped_processes =
    turn.stopped_processes ?? (tx.store.attempts.openOf(turn.agent_id)?.turn_id === turn.id ? null : []);
  tx.store.turns.update(turn, { ...told, ...times, stopped_processes, blocked: null, reports: turn.reports + 1 });
  emit(tx, turn, { type: "outcome", data: { status: outcome.status, error: told.error } });
  closeSpan(tx, turn.agent_id, outcome);
}

/** Ends the turn's attempt. What the provider never acknowledged may have reached it, so it is not sent again. */
export function releaseTurn(tx: Tx, turn: TurnRow): void {
  releaseAttempt(tx, turn.agent_id);
  for (const input of tx.store.inputs.ofTurn(turn, "sent")) setInputState(tx, input, "unknown");
}

/** Leaves an agent with no open turn idle, or ends it if it was started for this one answer. */
export function rest(tx: Tx, agent: AgentRow): void {
  const done = tx.store.turns.newestOf(agent.id)?.status === "completed";
  if (agent.settings.gc === "immediate" && done && !isExpectingMail(tx, agent) && !isInPersonsHands(tx, agent.id)) {
    endAgent(tx, agent, "completed");
  } else {
    const gc_at = agent.settings.gc === "never" ? null : tx.now + tx.config.park_after;
    tx.store.agents.update(setStatus(tx, agent.id, "idle"), { gc_at });
  }
}

export function isExpectingMail({ store }: Tx, agent: AgentRow): boolean {
  return store.turns.anyActiveBelow(agent.id) || store.inputs.unread(agent.id).length > 0;
}

/** An agent that ends badly takes its descendants with it. */
export function endAgent(tx: Tx, agent: AgentRow, reason: ExitReason | "lost"): void {
  if (reason === "lost") setStatus(tx, agent.id, "lost");
  else setStatus(tx, agent.id, "ended", reason);
  endNode(tx, agent);
  placePane(tx, agent);
  scheduleCleanup(tx, agent);
  if (!isGoodEnd(reason)) killDescendants(tx, agent);
}

/** Frees the path. */
export function endNode(tx: Tx, node: NodeRow): void {
  tx.store.nodes.update(node, { ended_at: tx.now });
  forgetEnvironment(tx, node.id);
  tx.wakeRunners = true;
}

/** A run's supervisor sees that its node has ended. */
export function killNode(tx: Tx, node: NodeRow, why: string): void {
  if (node.ended_at !== null) return;
  if (node.kind === "run") {
    tx.store.runs.markStopped(node.id, tx.now);
    endNode(tx, node);
    killDescendants(tx, node);
    return;
  }
  const agent = tx.store.agents.get(node.id);
  const turn = tx.store.turns.openOf(agent.id);
  if (turn) closeTurn(tx, turn, { status: "killed", error: killedFailure(agent, why) });
  endAgent(tx, agent, "killed");
  restWaitingAncestors(tx, agent);
}

/** Spares those started with `--detach`, and all below them. */
export function killDescendants(tx: Tx, owner: NodeRow): void {
  schedule(tx, { do: "kill", why: ` because ${owner.path} ended` }, tx.store.nodes.liveOwnedBy(owner.id));
}

/** Those that were kept only for this descendant, and got no notice from it, can go now. */
function restWaitingAncestors(tx: Tx, descendant: AgentRow): void {
  for (const { id } of tx.store.nodes.ancestorsOf(descendant)) restIfDone(tx, id);
}

/** Ends an idle agent that was started for one answer, unless it still expects mail. */
export function restIfDone(tx: Tx, id: string): void {
  const agent = tx.store.agents.find(id);
  if (agent?.status === "idle" && agent.settings.gc === "immediate") rest(tx, agent);
}
