import { z } from "zod/v3";
import { durationSchema } from "../../contract/duration.js";
import type { ErrorCode } from "../../contract/errors.js";
import { RUN_STATUSES, type RunLimits } from "../../contract/run.js";
import type { RunFilter } from "../../store/runs.js";
import { commaList, count, followWait, text, toggle } from "./inputs.js";
import type { Input } from "./verb.js";

// What the verbs of workflows and loops share.

const LISTED_RUNS = 50;

export const newName = text.regex(
  /^[a-z0-9_][a-z0-9_-]{0,63}$/,
  "expected 1 to 64 of a-z, 0-9, _ and -, not starting with -",
);
export const loopName = text.describe("The loop's name.");
export const runTarget = text.describe("A run's path or UUID, or a workflow's or a loop's name for its newest run.");
/** A word may be empty, as a shell's may. */
export const words = z
  .array(
    z
      .string()
      .max(100_000)
      .regex(/^[^\0]*$/, "expected no NUL character"),
  )
  .min(1)
  .max(10_000);
export const runCwd = text.optional().describe("Where the command runs. Default: here.");

export const limitsInput = {
  timeout: durationSchema
    .refine((ms) => ms > 0, "expected more than 0")
    .optional()
    .describe("End the run, and its agents, when its command has run this long."),
  maxAgents: count.optional().describe("Refuse to start more agents than this in all, their descendants included."),
  maxBudgetUsd: z
    .number()
    .positive()
    .finite()
    .optional()
    .describe("End turns once the run's agents have cost this much."),
};

export const listInput = {
  status: commaList(z.enum(RUN_STATUSES)).optional().describe("Only those with these statuses."),
  limit: count.optional().describe(`At most this many. Default ${LISTED_RUNS}.`),
  all: toggle.describe("No limit."),
};

export const logInput = {
  tail: count.optional().describe("Only the last N lines."),
  follow: toggle.describe("Stream the lines as they come."),
  wait: followWait,
};

/** What a run can come to. */
export const RUN_ERRORS: ErrorCode[] = ["run_failed", "timeout"];

export function runLimits({ timeout, maxAgents, maxBudgetUsd }: Input<typeof limitsInput>): RunLimits {
  return { timeout_ms: timeout ?? null, max_agents: maxAgents ?? null, max_budget_usd: maxBudgetUsd ?? null };
}

export function runFilter({ status, limit, all }: Input<typeof listInput>): RunFilter {
  return { statuses: status, limit: limit ?? (all ? undefined : LISTED_RUNS) };
}
