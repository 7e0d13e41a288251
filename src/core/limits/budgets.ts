import { errorOf, type Failure, failure } from "../../contract/errors.js";
import { directoryOf } from "../../contract/path.js";
import { shellWords } from "../../os/shell.js";
import type { AgentRow } from "../../store/agents.js";
import type { BudgetRow } from "../../store/budgets.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import { can, noPriceFailure } from "../rights/support.js";
import { type ReadContext, schedule, type Tx } from "../transaction/tx.js";

/** The failure, if one of the budgets that the node spends from is used up. */
export function spentBudget(context: ReadContext, node: NodeRow): Failure | null {
  const budget = context.store.budgets.tightest(node.budget_ids);
  if (!isSpent(budget)) return null;
  return failure("limit_exceeded", `The limit max_budget_usd of ${budget.limit_usd} was reached.`, {
    hint: howToGoOn(context, node, budget),
    details: { limit: "max_budget_usd", max: budget.limit_usd, used: budget.spent_usd },
  });
}

export function isSpent(budget: BudgetRow | null): budget is BudgetRow {
  return budget !== null && budget.spent_usd >= budget.limit_usd;
}

/** Each kind of budget is raised in its own way. Its holder is the highest node that spends from it. */
function howToGoOn(context: ReadContext, node: NodeRow, { id }: BudgetRow): string {
  const { agents, nodes } = context.store;
  const holder = nodes.ancestorsOf(node).findLast(({ budget_ids }) => budget_ids.includes(id)) ?? node;
  // A team's budget is named SCOPE:KEY.
  const key = /:(.*)/s.exec(id)?.[1];
  const spent = `The budget of ${key === undefined ? `/${holder.path}` : `the team at /${directoryOf(holder.path)}`} is spent.`;
  const starter = nodes.parentOf(holder);
  if (holder.kind === "run")
    return `${spent} To go on with a higher total: orcr workflow resume /${holder.path} --max-budget-usd N`;
  if (starter?.kind === "run")
    return `${spent} Raise its --max-budget-usd in the run's script, then: orcr workflow resume /${starter.path}`;
  if (key !== undefined)
    return `${spent} To finish the rest within a higher total, repeat its \`orcr fanout\` or \`orcr verify\` with: --key ${shellWords(key)} --max-budget-usd N`;
  return can(context, agents.get(holder.id), "fork")
    ? `${spent} Whoever started it can go on in a copy: orcr agent fork /${holder.path} --max-budget-usd N PROMPT`
    : `${spent} Repeat the call that started it with a higher --max-budget-usd. With a --key it goes on, and otherwise it starts over.`;
}

/** The failure, if the agent has a budget, which this model's unknown cost would escape. */
export function uncountableBudget(context: ReadContext, agent: AgentRow, model: string | null): Failure | null {
  return context.store.budgets.tightest(agent.budget_ids) && noPriceFailure(context, agent, model);
}

export function requireBudgetLeft(tx: Tx, node: NodeRow): void {
  const spent = spentBudget(tx, node);
  if (spent) throw errorOf(spent);
}

/** Puts a node that exists, and all below it, under a new budget, which is charged with what they have spent. */
export function imposeBudget(tx: Tx, budgetId: string, root: NodeRow): void {
  const { attempts, budgets, nodes, turns } = tx.store;
  budgets.spend([budgetId], turns.costOfTree(root.id));
  const below = nodes.ordinalsBelow(root.id);
  // Those at work can't wait for the backlog, or what they spend meanwhile would never be charged.
  const working = below.length === 0 ? [] : attempts.open().map(({ agent_id }) => nodes.get(agent_id));
  for (const node of [root, ...working.filter(({ ordinal }) => below.includes(ordinal))])
    joinBudget(tx, budgetId, node);
  schedule(tx, { do: "join_budget", budget_id: budgetId }, below);
}

export function joinBudget({ store }: Tx, budgetId: string, { id }: NodeRow): void {
  const node = store.nodes.get(id);
  if (!node.budget_ids.includes(budgetId)) store.nodes.update(node, { budget_ids: [...node.budget_ids, budgetId] });
}

/** The budget that the node was given itself, rather than one that came down from its parent. */
export function ownBudget({ nodes, budgets }: StoreReader, node: NodeRow): BudgetRow | null {
  const inherited = nodes.parentOf(node)?.budget_ids ?? [];
  return budgets.tightest(node.budget_ids.filter((id) => !inherited.includes(id)));
}

export function createBudget(tx: Tx, limit_usd: number): string {
  const id = tx.newId();
  tx.store.budgets.insert({ id, limit_usd, spent_usd: 0 });
  return id;
}
