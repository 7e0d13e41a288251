import { z } from "zod/v3";
import { agentsResult } from "../../contract/agent.js";
import { AGENT_STATUSES } from "../../contract/vocabulary.js";
import { LISTED_AGENTS, listAgents } from "../../services/agents/list.js";
import { commaList, count, pattern, text, toggle } from "../shared/inputs.js";
import { moment } from "../shared/moment.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "List agents, newest first.",
  details: "Ended and lost agents are left out unless `--all`, `--status`, `--failed` or `--since` asks for them.",
  examples: [
    ["See what is running", "orcr agent ls"],
    ["Find those that need input", "orcr agent ls 'review/**' --status blocked"],
    [
      "See what went wrong overnight",
      "orcr agent ls --failed --since 12h | jq '.result.agents[] | {path, error_code}'",
    ],
  ],
  input: {
    pattern,
    all: toggle.describe("Include those that have ended."),
    unmanaged: toggle.describe("Then list those that a host sees in your own sessions, under unmanaged/."),
    status: commaList(z.enum(AGENT_STATUSES)).optional().describe("Only those with one of these statuses."),
    failed: toggle.describe("Only those whose newest turn has an error, other than a kill or an interrupt."),
    since: moment
      .optional()
      .describe("Only those that were at work after this time, or within this long, such as 12h."),
    agent: text.optional().describe("Only those of this provider."),
    parent: text.optional().describe("Only those that this agent started."),
    limit: count
      .optional()
      .describe(`At most this many. Default: every live one, or ${LISTED_AGENTS} with ended ones.`),
  },
  positionals: ["pattern"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "host_unavailable", "protocol_mismatch"],
  run: async (input, context) => listAgents(await context.connect(), input),
});
