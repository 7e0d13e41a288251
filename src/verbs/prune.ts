import { z } from "zod/v3";
import { durationSchema } from "../contract/duration.js";
import { resultKind, timeSchema } from "../contract/envelope.js";
import { toFailure } from "../contract/errors.js";
import { requireUnconfined } from "../core/rights/rights.js";
import { isoTime } from "../os/time.js";
import { KEEP_REASONS, prune } from "../services/agents/prune.js";
import type { NodeRow } from "../store/nodes.js";
import { toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

const pruningResult = resultKind("pruning", () => {
  const node = z.object({ id: z.string().uuid(), path: z.string() });
  return z.object({
    dry_run: z.boolean(),
    cutoff: timeSchema,
    agents: z.array(node).describe("Those that were deleted, or would be."),
    runs: z.array(node),
    kept: z.array(node.extend({ reason: z.enum(KEEP_REASONS) })).describe("Old enough, but still needed."),
  });
});

export default defineVerb({
  summary: "Delete the agents and runs that ended long ago, with their events and data.",
  details:
    "It covers the whole store. It keeps what is live, the steps of a run that is paused or otherwise kept, the " +
    "ancestors of what is live or recent, and an agent whose worktree holds work. The keys of what it deletes " +
    "are forgotten. Others can go on working meanwhile, and it is safe to interrupt.",
  examples: [
    ["See what would go", "orcr prune --older-than 30d --dry-run"],
    ["Keep a month", "orcr prune --older-than 30d"],
  ],
  input: {
    olderThan: durationSchema.describe("How long ago it must have ended, such as 30d. An m is a minute."),
    dryRun: toggle.describe("Delete nothing, and report what would be deleted."),
  },
  results: [pruningResult],
  errors: [],
  async run({ olderThan, dryRun = false }, context) {
    const call = await context.connect({ despiteConfig: true });
    if (!dryRun) requireUnconfined(call.caller, "prune the store");
    const cutoff = Date.now() - olderThan;
    const { removed, kept } = await prune(call, cutoff, dryRun);
    const brief = ({ id, path }: NodeRow): Pick<NodeRow, "id" | "path"> => ({ id, path });
    return {
      result: {
        dry_run: dryRun,
        cutoff: isoTime(cutoff),
        agents: removed.filter(({ kind }) => kind === "agent").map(brief),
        runs: removed.filter(({ kind }) => kind === "run").map(brief),
        kept: kept.map(({ node, reason }) => ({ ...brief(node), reason })),
      },
      error: call.signal.aborted ? toFailure(call.signal.reason) : null,
    };
  },
});
