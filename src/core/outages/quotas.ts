import { clip } from "../../contract/clip.js";
import type { Blocked, QuotaWindow } from "../../contract/session.js";
import type { Environment } from "../../os/environment.js";
import { sha256 } from "../../os/hash.js";
import type { AgentRow } from "../../store/agents.js";
import type { KnownLimit, QuotaRow } from "../../store/quotas.js";
import type { TurnRow } from "../../store/turns.js";
import type { Rows } from "../limits/guards.js";
import { savedVariables } from "../secrets/environment.js";
import { agentEnvironment } from "../secrets/provider-variables.js";
import { redact } from "../secrets/redaction.js";
import type { Tx, View } from "../transaction/tx.js";

// What is known of each account's allowance, so that one turn's usage limit spares the turns that are queued behind it.

/** How long a limit is believed whose provider didn't say when it lifts. */
const UNDATED_MS = 3_600_000;
/** An account that nothing has been heard of for this long is forgotten. Some allowances are monthly. */
const FORGOTTEN_MS = 32 * 24 * 3_600_000;

/** Tells one account of a provider from another: by where its login is kept, and by its keys and its endpoint. */
export function accountOf({ provider, config }: View, name: string, env: Environment): string {
  const { homeVariables, accountVariables } = provider(name, config);
  const tells = (variable: string): boolean =>
    ["HOME", ...homeVariables].includes(variable) || (accountVariables?.test(variable) ?? false);
  const variables = Object.entries(env).filter(([variable]) => tells(variable));
  return sha256(JSON.stringify([name, variables.sort()]));
}

/** The limits that have not lifted yet. */
export function limitsInForce(quota: QuotaRow | null, now: number): KnownLimit[] {
  return quota?.limits.filter((limit) => liftsAt(limit) > now) ?? [];
}

/** The limit that a queued turn would start into. */
export function limitAhead(view: View, { agent, turn }: Rows, now: number): KnownLimit | null {
  const { attempts, quotas } = view.store;
  // An answered turn may still have its provider.
  if (turn.status !== "queued" || !quotas.anyLimited(agent.provider, now) || attempts.activeOf(agent.id)) return null;
  const limit = limitsInForce(quotaOf(view, agent), now).find(({ model }) => model === agent.settings.model);
  return limit && !isLaterThan(view, turn, limit) ? limit : null;
}

/** Whether a caller has asked for the turn, or it has waited out a limit, since this one was met. */
function isLaterThan({ store }: View, turn: TurnRow, { met_at, last_turn_id }: KnownLimit): boolean {
  if (turn.waits_for === "limit" && (turn.not_before ?? 0) > met_at) return true;
  return store.inputs
    .allOfTurn(turn)
    .some(({ kind, created_at }) =>
      kind === "answer" ? created_at >= met_at : kind !== "notice" && turn.id > last_turn_id,
    );
}

export function rememberLimit(tx: Tx, agent: AgentRow, blocked: Blocked): void {
  const { model } = agent.settings;
  const message = clip(redact(tx, agent.id, blocked.message).value);
  const resets_at = Date.parse(blocked.resets_at ?? "") || null;
  const limit = { model, message, resets_at, met_at: tx.now, last_turn_id: tx.store.turns.lastId() };
  save(tx, agent, ({ limits }) => ({ limits: [...limits.filter((one) => one.model !== model), limit] }));
}

/** The provider has answered in an attempt that began at `since`, so a limit from before then has lifted. */
export function forgetLimit(tx: Tx, agent: AgentRow, since: number): void {
  if (!tx.store.quotas.anyLimited(agent.provider, tx.now)) return;
  const stays = ({ model, met_at }: KnownLimit): boolean => model !== agent.settings.model || met_at >= since;
  if (quotaOf(tx, agent)?.limits.every(stays) === false)
    save(tx, agent, ({ limits }) => ({ limits: limits.filter(stays) }));
}

export function recordQuota(tx: Tx, agent: AgentRow, reported: QuotaWindow[]): void {
  const byName = (windows: QuotaWindow[]): QuotaWindow[] => [
    ...new Map(windows.map((one) => [one.name, one])).values(),
  ];
  save(tx, agent, ({ windows }) => ({ windows: byName([...windows, ...reported]) }));
}

type Known = Pick<QuotaRow, "windows" | "limits">;

function save(tx: Tx, agent: AgentRow, change: (known: Known) => Partial<Known>): void {
  const { quotas } = tx.store;
  const id = accountOfAgent(tx, agent);
  const before = quotas.find(id);
  const known = { windows: before?.windows ?? [], limits: limitsInForce(before, tx.now) };
  const after = { ...known, ...change(known) };
  const limited_until = Math.max(0, ...after.limits.map(liftsAt));
  quotas.insert({ id, provider: agent.provider, ...after, limited_until, seen_at: tx.now }, "REPLACE");
  quotas.expire(tx.now - FORGOTTEN_MS);
}

function quotaOf(view: View, agent: AgentRow): QuotaRow | null {
  return view.store.quotas.find(accountOfAgent(view, agent));
}

function accountOfAgent(view: View, agent: AgentRow): string {
  return accountOf(view, agent.provider, agentEnvironment(view, agent, savedVariables(view.store, agent.id)));
}

function liftsAt({ met_at, resets_at }: KnownLimit): number {
  return resets_at ?? met_at + UNDATED_MS;
}
