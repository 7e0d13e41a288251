import { clip } from "../../contract/clip.js";
import { type Failure, OrcrError } from "../../contract/errors.js";
import type { AgentRow, Standby } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { requireFit, type Subject } from "../rights/support.js";
import { inheritFingerprints, redact } from "../secrets/redaction.js";
import { type AgentAndTurn, log, type Tx } from "../transaction/tx.js";
import { deferTurn } from "../turns/block.js";
import { addInput, isMail, setInputState, textOf } from "../turns/inputs.js";
import { markForClosing } from "../turns/placement.js";
import { isPartOfRequest } from "./handover.js";
import { isCalledOff, retakeMail } from "./next-prompt.js";
import { limitOn } from "./quotas.js";

// Under `--fallback` another provider takes over a turn that its own has given up. The agent and the turn stay the same
// rows, so their waiters, keys, mail, children, budgets and snapshot need no moving. The session that was given up
// goes to a *predecessor*: an ended agent that is known only by its id, and by which that session can still be read.

/** Has the next provider that can take the turn over do so. Returns false if there is none. */
export function fallBack(tx: Tx, { agent, turn: open }: AgentAndTurn, cause: Failure): boolean {
  const { agents, inputs, panes } = tx.store;
  // A slash command means nothing to another provider.
  const isRaw = inputs.allOfTurn(open).some(({ raw }) => raw);
  if (open.origin === "person" || isRaw || isCalledOff(tx.store, open)) return false;
  const successor = chooseSuccessor(tx, agent, open);
  if (!successor) return false;

  const gaveUp = { provider: agent.provider, agent_id: createPredecessor(tx, agent), code: cause.code };
  const turn = deferTurn(tx, open, {
    ...{ not_before: null, waits_for: null, earlier_retries: open.transient_retries },
    ...{ fallbacks: [...open.fallbacks, gaveUp], continuity: "new", model: null, text: null },
  });
  agents.update(agent, { ...successor, session_id: null, forked_session_id: null, reported_model: null, memo: null });
  const pane = panes.of(agent.id);
  if (pane) markForClosing(tx, pane);
  repeatRequest(tx, agent, turn);
  const message = clip(redact(tx, agent.id, cause.message).value);
  log(tx, turn, { type: "fallback", data: { ...gaveUp, message, to: successor.provider } });
  return true;
}

/** A provider that has taken the turn over, and fails before it has begun, leaves the turn to the next. */
export function tryNextStandby(tx: Tx, rows: AgentAndTurn, cause: Failure): boolean {
  const hasBegun = rows.turn.fallbacks.length === 0 || rows.agent.session_id !== null;
  return !hasBegun && cause.code !== "limit_exceeded" && fallBack(tx, rows, cause);
}

/** The agent as it would be on that provider. */
export function onStandby({ settings }: Pick<Subject, "settings">, { provider, host, ...own }: Standby): Subject {
  return { provider, host, settings: { ...settings, ...own } };
}

export function asStandby({ provider, host, settings }: Subject): Standby {
  const { command, provider_home, model, effort, stands_for } = settings;
  return { provider, host, command, provider_home, model, effort, ...(stands_for && { stands_for }) };
}

/** The agent on each provider that it may come to run on. */
export function withStandbys(agent: Subject): Subject[] {
  return [agent, ...agent.settings.standbys.map((standby) => onStandby(agent, standby))];
}

/** Those that gave this turn up for a limit, and so are worth having again once it has waited. */
export function limitedPredecessors({ agents }: StoreReader, { agent, turn }: AgentAndTurn): Standby[] {
  const known = [asStandby(agent), ...agent.settings.standbys];
  const limited = turn.fallbacks.filter(({ code }) => code === "rate_limited");
  const former = limited.flatMap(({ agent_id }) => agents.find(agent_id) ?? []).map(asStandby);
  return former.filter((one, at) => ![...known, ...former.slice(0, at)].some((other) => isSame(one, other)));
}

function chooseSuccessor(tx: Tx, agent: AgentRow, turn: TurnRow): Subject | null {
  const standbys = agent.settings.standbys.filter((standby) => !isSame(standby, asStandby(agent)));
  for (const standby of standbys) {
    const settings = { ...agent.settings, standbys: standbys.filter((other) => other !== standby) };
    const successor = onStandby({ settings }, standby);
    const problem = whyNot(tx, { ...agent, ...successor }, turn);
    if (problem === null) return successor;
    log(tx, turn, { type: "notice", data: { message: `${standby.provider} can't take over. ${problem}` } });
  }
  return null;
}

/** It was checked at the start, but the agent's mode, its budgets or config may have changed since. */
function whyNot(tx: Tx, successor: AgentRow, turn: TurnRow): string | null {
  const images = tx.store.inputs.allOfTurn(turn).some((input) => input.with_images);
  try {
    requireFit(tx, successor, { budget: successor.budget_ids.length > 0, images });
  } catch (thrown) {
    if (thrown instanceof OrcrError) return thrown.message;
    throw thrown;
  }
  const limit = limitOn(tx, successor, tx.now);
  // One with no reset time may have lifted by the time of a later request.
  const holds = limit !== null && (limit.resets_at !== null || turn.id <= limit.last_turn_id);
  return holds ? "Its account has met a usage limit." : null;
}

function isSame(one: Standby, other: Standby): boolean {
  return one.provider === other.provider && one.stands_for === other.stands_for && one.model === other.model;
}

function createPredecessor(tx: Tx, agent: AgentRow): string {
  const id = tx.newId();
  const { kind, path, depth, created_at, provider, host, session_id, forked_session_id, reported_model, memo } = agent;
  tx.store.nodes.insert({ id, kind, path, depth, detached: false, budget_ids: [], created_at, ended_at: tx.now });
  tx.store.agents.insert({
    ...{ id, successor_id: agent.id, provider, host, session_id, forked_session_id, reported_model, memo },
    ...{ status: "ended", exit_reason: "failed" },
    settings: { ...agent.settings, standbys: [], mcp_servers: [] },
  });
  inheritFingerprints(tx, agent.id, id);
  return id;
}

/** The new session gets the whole request as one prompt, unless none of it has left yet. */
function repeatRequest(tx: Tx, agent: AgentRow, turn: TurnRow): void {
  retakeMail(tx, turn);
  const inputs = tx.store.inputs.allOfTurn(turn);
  if (inputs.every(({ state }) => state === "pending")) return;
  const isWaitingMail = (input: InputRow): boolean => isMail(input) && input.state === "pending";
  const others = inputs.filter((input) => !isWaitingMail(input));
  // The new prompt stands for those that never arrived, so no retry may send them beside it.
  for (const input of others) if (["pending", "dropped"].includes(input.state)) setInputState(tx, input, "read");
  const request = others.filter(isPartOfRequest);
  addInput(tx, turn, {
    kind: "prompt",
    text: request.map((input) => textOf(tx.store, agent, input)).join("\n\n"),
    with_images: request.some((input) => input.with_images),
  });
}
