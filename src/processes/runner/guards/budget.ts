import { spentBudget } from "../../../core/limits/budgets.js";
import type { Guard } from "./guard.js";

/** It looks after every event, since other agents spend from the same budgets. */
export const budgetGuard: Guard = (tx, { agent }) => spentBudget(tx, agent);
