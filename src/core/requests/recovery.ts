import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { TurnRow } from "../../store/turns.js";
import { interruptedFailure } from "../failures/turn.js";
import { isAhead, needsRecovery } from "../keys/replay.js";
import { createBudget, imposeBudget, ownBudget } from "../limits/budgets.js";
import { asStandby } from "../outages/fallback.js";
import type { Caller } from "../rights/caller.js";
import { can, requirePrice, requireSettingsSupported } from "../rights/support.js";
import { catchUp } from "../scheduling/backlog.js";
import type { Tx } from "../transaction/tx.js";
import { setInputState } from "../turns/inputs.js";
import { RECOVERY_NOTE } from "../turns/mailbox.js";
import { isInPersonsHands } from "../turns/placement.js";
import { closeTurn, endAgent, isExpectingMail } from "../turns/settle.js";
import type { Blueprint } from "./create-agent.js";

// How a key goes on after its turn failed, was interrupted or was lost, or no longer passes its check.

const MISS_NOTE = "The request below was carried out before, but its check no longer passes.";

/** The prompt that redoes `earlier`, with a note of why: it was cut off, or its check now gives this `miss`. */
export function recoveryPrompt(
  tx: Tx,
  earlier: TurnRow,
  { prompt, raw }: { prompt: string; raw: boolean },
  miss?: string,
): string {
  if (miss !== undefined && !raw) return `${MISS_NOTE} ${miss}\n\n${prompt}`;
  const begun = earlier.delivery !== "not_sent" || tx.store.agents.get(earlier.agent_id).session_id !== null;
  return begun && !raw ? RECOVERY_NOTE + prompt : prompt;
}

/** The agent of `earlier`, if it can redo that turn. If it has moved on or can't resume, its path is freed instead. */
export function agentToRecover(tx: Tx, earlier: TurnRow, path: string): AgentRow | null {
  const { agents, turns } = tx.store;
  const agent = agents.get(earlier.agent_id);
  const usable = earlier.error?.code !== "continuity_unverified" && can(tx, agent, "resume");
  if (usable && turns.newestOf(agent.id)?.id === earlier.id) return agent;
  if (agent.path === path && agent.ended_at === null && !turns.openOf(agent.id)) endAgent(tx, agent, "reaped");
  return null;
}

/**
 * Frees the path that an agent needs. Its holder is ended if the backlog was about to end it, if an earlier execution of
 * the calling run started it (that step may have been edited since), or if an earlier team left it where a `member` goes.
 */
export function freePath(tx: Tx, caller: Caller, { id, path }: { id: string; path: string }, member = false): void {
  const { agents, nodes, turns } = tx.store;
  const node = nodes.liveAt(path);
  if (!node || node.id === id) return;
  catchUp(tx, node);
  const holder = agents.find(node.id);
  if (holder?.ended_at !== null) return;
  const open = turns.openOf(holder.id);
  if (!(member && isLeftOver(tx, caller, holder)) && (open || !isAhead(tx.store, caller, holder))) return;
  if (open) closeTurn(tx, open, "Replaced", { error: interruptedFailure(holder) });
  endAgent(tx, holder, "reaped");
}

/** Whether the agent is a finished member of an earlier team of this caller's, and nobody still needs it. */
function isLeftOver(tx: Tx, caller: Caller, agent: AgentRow): boolean {
  const turn = tx.store.turns.newestOf(agent.id);
  if (!turn || turn.team_id === null || turn.status === "queued" || turn.status === "running") return false;
  const isOwn = agent.parent_id === (caller.node?.id ?? null);
  return isOwn && agent.settings.gc !== "never" && !isExpectingMail(tx, agent) && !isInPersonsHands(tx, agent.id);
}

/** Gives the agent the limits that a retry names, so that a turn which met one can get further. */
export function renewLimits(tx: Tx, agent: AgentRow, blueprint: Blueprint): void {
  const { agents, budgets } = tx.store;
  const { namedLimits, sharedBudgetId } = blueprint;
  const { max_budget_usd, ...limits } = namedLimits;
  // The providers that it has fallen back from may have recovered since.
  const hasFallenBack = agents.predecessorsOf(agent.id).length > 0 && blueprint.settings.standbys.length > 0;
  const chain = hasFallenBack && { standbys: [asStandby(blueprint), ...blueprint.settings.standbys] };
  requireSettingsSupported(tx, agents.update(agent, { settings: { ...agent.settings, ...limits, ...chain } }));
  if (max_budget_usd || sharedBudgetId) requirePrice(tx, agent);
  if (!max_budget_usd) return;
  const own = ownBudget(tx.store, agent);
  if (own) budgets.update(own, { limit_usd: max_budget_usd });
  else imposeBudget(tx, createBudget(tx, max_budget_usd), agent);
}

/** The text to send again if a key's message was dropped or its turn went wrong. Null if there is no need. */
export function textToResend(tx: Tx, caller: Caller, letter: InputRow, text: string): string | null {
  if (letter.agent_id === null) return null;
  if (letter.turn_id === null) {
    const stranded = letter.state === "pending" && tx.store.agents.get(letter.agent_id).ended_at !== null;
    if (stranded) setInputState(tx, letter, "dropped");
    return stranded || letter.state === "dropped" ? text : null;
  }
  const turn = tx.store.turns.get(letter.turn_id);
  if (!needsRecovery(tx.store, caller, turn)) return null;
  return letter.state === "dropped" ? text : recoveryPrompt(tx, turn, { prompt: text, raw: letter.raw });
}
