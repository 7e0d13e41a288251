import { clip } from "../../contract/clip.js";
import { type Failure, OrcrError } from "../../contract/errors.js";
import type { AgentRow, Standby } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Rows } from "../limits/guards.js";
import { requireCapability, requirePrice, requireSettingsSupported, type Subject } from "../rights/support.js";
import { inheritFingerprints, redact } from "../secrets/redaction.js";
import { log, logForAgent, type Tx, type View } from "../transaction/tx.js";
import { deferTurn } from "../turns/block.js";
import { addInput, isOwn, setInputState, textOf } from "../turns/inputs.js";
import { markForClosing } from "../turns/placement.js";
import { isCalledOff, requestsOf } from "./going-on.js";

// Under `--fallback` another provider takes over a turn that its own has given up. The agent and the turn stay the same
// rows, so their waiters, keys, mail, children, budgets and snapshot need no moving. The session that was given up
// goes to a *predecessor*: an ended agent that is known only by its id, and by which that session can still be read.

/** Has the next provider that can take the turn over do so. Returns false if there is none. */
export function fallBack(tx: Tx, { agent, turn: open }: Rows, cause: Failure): boolean {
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

/** The agent as it would be on that provider. */
export function onStandby({ settings }: Pick<Subject, "settings">, { provider, host, ...own }: Standby): Subject {
  return { provider, host, settings: { ...settings, ...own } };
}

export function asStandby({ provider, host, settings: { command, provider_home, model, effort } }: Subject): Standby {
  return { provider, host, command, provider_home, model, effort };
}

/** The agent on each provider that it may come to run on. */
export function withStandbys(agent: Subject): Subject[] {
  return [agent, ...agent.settings.standbys.map((standby) => onStandby(agent, standby))];
}

/** Throws `unsupported` unless the provider can hold the agent to all its settings. */
export function requireFit(view: View, subject: Subject, needs: { budget: boolean; images: boolean }): void {
  requireSettingsSupported(view, subject);
  if (needs.budget) requirePrice(view, subject);
  if (needs.images) requireCapability(view, subject, "image", "--image");
}

/** Each was checked at the start, but the agent's mode, its budgets or config may have changed since. */
function chooseSuccessor(tx: Tx, agent: AgentRow, turn: TurnRow): Subject | null {
  const { standbys } = agent.settings;
  const images = tx.store.inputs.allOfTurn(turn).some((input) => input.with_images);
  for (const [at, standby] of standbys.entries()) {
    if (standby.provider === agent.provider && standby.model === agent.settings.model) continue;
    const successor = onStandby({ settings: { ...agent.settings, standbys: standbys.slice(at + 1) } }, standby);
    try {
      requireFit(tx, successor, { budget: agent.budget_ids.length > 0, images });
      return successor;
    } catch (thrown) {
      if (!(thrown instanceof OrcrError)) throw thrown;
      log(tx, turn, { type: "notice", data: { message: `${standby.provider} can't take over. ${thrown.message}` } });
    }
  }
  return null;
}

function createPredecessor(tx: Tx, agent: AgentRow): string {
  const id = tx.newId();
  const { kind, path, depth, created_at, provider, host, session_id, forked_session_id, reported_model, memo } = agent;
  const ended = { status: "ended", exit_reason: "failed" } as const;
  tx.store.nodes.insert({ id, kind, path, depth, detached: false, budget_ids: [], created_at, ended_at: tx.now });
  tx.store.agents.insert({
    ...{ id, successor_id: agent.id, provider, host, session_id, forked_session_id, reported_model, memo, ...ended },
    settings: { ...agent.settings, standbys: [], mcp_servers: [] },
  });
  inheritFingerprints(tx, agent.id, id);
  logForAgent(tx, id, { type: "status", data: ended });
  return id;
}

/** The new session gets all that callers have given the turn, as one prompt. What never left is sent as it is. */
function repeatRequest(tx: Tx, agent: AgentRow, turn: TurnRow): void {
  const inputs = requestsOf(tx, turn);
  if (inputs.every(({ state }) => state === "pending")) return;
  const requests = inputs.filter((input) => !isOwn(input) && !(input.state === "pending" && input.kind !== "prompt"));
  for (const input of inputs)
    if (input.state === "pending" && input.kind === "prompt") setInputState(tx, input, "dropped");
  addInput(tx, turn, {
    kind: "prompt",
    text: requests.map((input) => textOf(tx.store, agent, input)).join("\n\n"),
    with_images: requests.some((input) => input.with_images),
  });
}
