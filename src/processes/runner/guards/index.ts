import { budgetGuard } from "./budget.js";
import { denialGuard } from "./denial.js";
import type { Guard } from "./guard.js";
import { iterationGuard } from "./iterations.js";
import { tokenGuard } from "./tokens.js";

const GUARDS = [tokenGuard, iterationGuard, budgetGuard, denialGuard];

export const checkGuards: Guard = (tx, rows, event) =>
  GUARDS.map((guard) => guard(tx, rows, event)).find((stop) => stop !== null) ?? null;
