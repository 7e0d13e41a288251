import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import type { Blocked, QuotaWindow } from "../../contract/session.js";
import type { Environment } from "../../os/environment.js";
import { sha256 } from "../../os/hash.js";
import type { AgentRow } from "../../store/agents.js";
import type { KnownLimit, QuotaRow } from "../../store/quotas.js";
import { savedVariables } from "../secrets/environment.js";
import { agentEnvironment } from "../secrets/provider-variables.js";
import { redact } from "../secrets/redaction.js";
import type { AgentAndTurn, ReadContext, Tx } from "../transaction/tx.js";

// What is known of each account's allowance, so that one turn's usage limit spares the turns that are queued behind it.

/** How long a limit is believed whose provider didn't say when it lifts. */
const UNDATED_MS = 3_600_000;
/** An account that nothing has been heard of for this long is forgotten. Some allowances are monthly. */
const FORGOTTEN_MS = 32 * 24 * 3_600_000;

/** Tells one account of a provider from another: by where its login is kept, and by its keys and its endpoint. */
export function accountOf({ provider, config }: ReadContext, name: string, env: Environment): string {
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

/** The limit that the agent's account is known to be under, for its model. */
export function limitOn(context: ReadContext, agent: AgentRow, now: number): KnownLimit | null {
  if (!context.store.quotas.anyLimited(agent.provider, now)) return null;
  try {
    const quota = context.store.quotas.find(accountOfAgent(context, agent));
    return limitsInForce(quota, now).find(({ model }) => model === agent.settings.model) ?? null;
  } catch (thrown) {
    // Its provider has been removed from config. That must fail its own turn only, and every transaction admits turns.
    if (thrown instanceof OrcrError && thrown.failure.code === "integration_missing") return null;
    throw thrown;
  }
}

/** The limit that a queued turn would start into. One that was asked for since that was met, or has waited since, may try. */
export function limitAhead(context: ReadContext, { agent, turn }: AgentAndTurn, now: number): KnownLimit | null {
  const { attempts, inputs } = context.store;
  const limit = turn.status === "queued" ? limitOn(context, agent, now) : null;
  // An answered turn may still have its provider.
  if (!limit || attempts.activeOf(agent.id)) return null;
  const given = inputs.allOfTurn(turn);
  const isFresh = turn.id > limit.last_turn_id && given.some(({ kind }) => kind !== "notice");
  const isAnswered = given.some(({ kind, created_at }) => kind === "answer" && created_at >= limit.met_at);
  const hasWaited = turn.waits_for === "limit" && (turn.not_before ?? 0) > limit.met_at;
  return isFresh || isAnswered || hasWaited ? null : limit;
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
  const limit = limitOn(tx, agent, tx.now);
  if (limit && limit.met_at < since)
    save(tx, agent, ({ limits }) => ({ limits: limits.filter(({ model }) => model !== limit.model) }));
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

function accountOfAgent(context: ReadContext, agent: AgentRow): string {
  const account = accountOf(
    context,
    agent.provider,
    agentEnvironment(context, agent, savedVariables(context.store, agent.id)),
  );
  // The mock has an account for each provider that it stands in for, so that a fallback can be tried.
  return agent.settings.stands_for ? `${account}:${agent.settings.stands_for}` : account;
}

function liftsAt({ met_at, resets_at }: KnownLimit): number {
  return resets_at ?? met_at + UNDATED_MS;
}
