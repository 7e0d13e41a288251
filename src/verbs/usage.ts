import { z } from "zod/v3";
import { LEDGER_DAYS } from "../core/attempts/usage.js";
import { GROUPINGS, reportUsage, usageResult } from "../services/logs/usage.js";
import { pattern } from "./shared/inputs.js";
import { moment } from "./shared/moment.js";
import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Add up the tokens that agents used, and what they cost.",
  details:
    `It covers the last ${LEDGER_DAYS} days, deleted agents included. A cost is whole only if its ` +
    "`unpriced_turns` is 0. Days, and times without Z or an offset, are in your time zone (`TZ`).",
  examples: [
    ["See what the last day cost", "orcr usage --since 24h | jq .result.total"],
    ["Find the costly members of a team", "orcr usage 'review/**' --by path"],
    ["A month, day by day", "orcr usage --since 2031-05-01 --until 2031-06-01 --by day"],
  ],
  input: {
    pattern,
    since: moment.optional().describe("From this time, such as 2031-05-01T09:00, or this long ago, such as 24h."),
    until: moment.optional().describe("Up to this time, or this long ago. A date means the start of that day."),
    by: z.enum(GROUPINGS).optional().describe("What to group by. Default: provider."),
  },
  positionals: ["pattern"],
  results: [usageResult],
  errors: [],
  run: async (input, context) => reportUsage(await context.connect(), input),
});
