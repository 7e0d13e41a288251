import { z } from "zod/v3";
import type { ErrorCode } from "../../contract/errors.js";
import { SEGMENT } from "../../contract/path.js";
import { RUN_STATUSES, type RunLimits } from "../../contract/run.js";
import { word } from "../../contract/zod.js";
import type { RunFilter } from "../../store/runs.js";
import { commaList, count, dollars, followWait, text, timeLimit, toggle } from "./inputs.js";
import type { Input } from "./verb.js";

// What the verbs of workflows and loops share.

const LISTED_RUNS = 50;

export const newName = text.regex(SEGMENT, "expected 1 to 64 of a-z, 0-9, _ and -, not starting with -");
export const loopName = text.describe("The loop's name.");
export const runTarget = text.describe("A run's path or UUID, or a workflow's or a loop's name for its newest run.");
/** A word may be empty, as a shell's may. */
export const words = z.array(word).min(1).max(10_000);
export const runCwd = text.optional().describe("Where the command runs. Default: here.");

export const limitsInput = {
  timeout: timeLimit.optional().describe("End the run, and its agents, when its command has run this long."),
  maxAgents: count.optional().describe("Refuse to start more agents than this in all, their descendants included."),
  maxBudgetUsd: dollars.optional().describe("End turns once the run's agents have cost this much."),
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

/** The errors that a run can end with. */
export const RUN_ERRORS: ErrorCode[] = ["run_failed", "timeout"];

export function runLimits({ timeout, maxAgents, maxBudgetUsd }: Input<typeof limitsInput>): RunLimits {
  return { timeout_ms: timeout ?? null, max_agents: maxAgents ?? null, max_budget_usd: maxBudgetUsd ?? null };
}

export function runFilter({ status, limit, all }: Input<typeof listInput>): RunFilter {
  return { statuses: status, limit: limit ?? (all ? undefined : LISTED_RUNS) };
}
