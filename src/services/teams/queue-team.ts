import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { type Key, lookUpKey, recordKey } from "../../core/keys/keys.js";
import { imposeBudget } from "../../core/limits/budgets.js";
import { takeWorkItem } from "../../core/requests/checklist.js";
import { abandonTeam } from "../../core/scheduling/teams.js";
import type { Tx } from "../../core/transaction/tx.js";
import { takeLock } from "../../os/lock.js";
import { NO_TEAM, type TeamRow } from "../../store/teams.js";
import { drain } from "../runtime/backlog.js";
import type { Call } from "../runtime/call.js";
import { transition } from "../runtime/dispatch.js";
import { inSlices } from "../runtime/slices.js";
import type { TurnRequest } from "../start/request.js";
import type { Begin, Started } from "../start/start.js";
import { openWait } from "../waits/open-wait.js";
import { until } from "../waits/until.js";

// A team's turns are staged some at a time: they can't start, and their new agents are not shown. The last transaction
// makes the team whole. If the caller is refused, signalled or killed before that, the staged turns are withdrawn.

/** A prompt takes a transaction's room for one more node with each such length. */
const CHARS_A_NODE = 2 ** 16;

export interface SharedBudget {
  /** It is also the team's name. */
  id: string;
  limit_usd: number | null;
}

interface Rules {
  /** It stands for the list. */
  key: Key | null;
  budget: SharedBudget;
  concurrency: number | null;
  failFast: boolean;
  turn: Pick<TurnRequest, "workItem" | "awaited">;
}

interface Member {
  begin: Begin;
  /** The length of its prompt. */
  chars: number;
}

interface Staging {
  team: TeamRow;
  /** Whether this call made the budget, so that it has yet to be charged with what earlier tries spent. */
  newBudget: boolean;
}

export async function queueTeam(call: Call, members: Member[], rules: Rules): Promise<Started[]> {
  const { runtime, signal } = call;
  const { store, home } = runtime;
  const wait = rules.turn.awaited ? openWait(call) : null;
  const lockName = randomUUID();
  const lock = takeLock(home.lockFile(lockName), 1000);
  const started: Started[] = [];
  let staging: Staging | null = null;
  const isNameFree = (): boolean => (store.teams.named(rules.budget.id)?.staged_after ?? null) === null;
  const slice = (tx: Tx): boolean => {
    signal.throwIfAborted();
    if (!staging && !isNameFree()) return false;
    staging ??= openTeam(tx, rules, lockName);
    for (let member = members[started.length]; member && tx.room > 0; member = members[started.length]) {
      tx.room -= 1 + Math.floor(member.chars / CHARS_A_NODE);
      const one = member.begin(tx);
      enlist(tx, staging, rules, one);
      wait?.add(tx, [one.turn.agent_id]);
      started.push(one);
    }
    if (started.length < members.length) return true;
    makeWhole(tx, staging.team, rules, started[0] as Started);
    return false;
  };
  try {
    while (started.length === 0) {
      // What a killed caller staged would count against the limits on agents.
      if (store.teams.all().some((team) => team.staged_after !== null && team.lock === null)) await drain(runtime, 0);
      // Another call with the same key may be staging the team.
      await until(runtime, isNameFree, { waitMs: null, signal });
      await inSlices(runtime, slice);
    }
    return started;
  } catch (thrown) {
    // If the store is what failed, a later sweep finds the lock free and does this.
    await withdraw(call, lockName).catch(() => {});
    throw thrown;
  } finally {
    rmSync(home.lockFile(lockName), { force: true });
    lock?.release();
  }
}

async function withdraw({ runtime }: Call, lock: string): Promise<void> {
  if (!runtime.store.teams.locks().includes(lock)) return;
  const job = transition(runtime, (tx) => {
    abandonTeam(tx, lock);
    return tx.job;
  });
  await drain(runtime, job);
}

function openTeam(tx: Tx, { key, budget, turn }: Rules, lock: string): Staging {
  const { budgets, teams, turns } = tx.store;
  const { id: name, limit_usd } = budget;
  const list = key?.request ?? null;
  // A key is forgotten when its agents are deleted. Its budget stays, unless the key is now used for another list.
  if (key && !lookUpKey(tx.store, key) && (budgets.find(name)?.list ?? list) !== list) budgets.remove(name);
  const newBudget = limit_usd !== null && !budgets.find(name);
  if (newBudget) budgets.insert({ id: name, limit_usd, spent_usd: 0, list });
  const team = teams.named(name) ?? teams.get(teams.insert({ name, fail_fast: false, budget_ids: [name] }));
  teams.update(team, { lock, staged_after: turns.lastId() });
  if (turn.workItem !== null) takeWorkItem(tx, turn.workItem, { teamId: team.id });
  return { team, newBudget };
}

function enlist(tx: Tx, { team, newBudget }: Staging, rules: Rules, { turn, replayed }: Started): void {
  const { checklist, nodes, turns } = tx.store;
  const {
    budget,
    turn: { workItem },
  } = rules;
  const team_id = turn.status === "queued" || turn.status === "running" ? team.id : NO_TEAM;
  turns.update(turn, { team_id, held: turn.held || !replayed, superseded: false });
  if (workItem !== null) checklist.follow(workItem, turn.id);
  if (budget.limit_usd === null) return;
  // A budget that is first named on a later try also covers the turns that the earlier ones started.
  const node = nodes.get(turn.agent_id);
  if (newBudget || !node.budget_ids.includes(budget.id)) imposeBudget(tx, budget.id, node);
}

function makeWhole(tx: Tx, team: TeamRow, { key, budget, concurrency, failFast }: Rules, { turn }: Started): void {
  const { budgets, nodes, teams } = tx.store;
  // It is deleted with the first turn. In a run that would list it as one more step, and it goes with the run.
  recordKey(tx, key, key?.runId ? {} : { turn_id: turn.id });
  if (budget.limit_usd === null) budgets.remove(budget.id);
  else budgets.update(budgets.get(budget.id), { limit_usd: budget.limit_usd });
  const above = nodes.parentOf(nodes.get(turn.agent_id))?.budget_ids ?? [];
  const whole = { staged_after: null, lock: null };
  teams.update(team, { ...whole, concurrency, fail_fast: failFast, budget_ids: [...above, budget.id] });
}
