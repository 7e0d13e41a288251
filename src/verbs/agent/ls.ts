import { z } from "zod/v3";
import { agentsResult } from "../../contract/agent.js";
import { AGENT_STATUSES } from "../../contract/vocabulary.js";
import type { Call } from "../../services/runtime/call.js";
import { agentView } from "../../services/views/agents.js";
import { isUnmanaged, matchTarget, resolveTarget } from "../../services/views/targets.js";
import type { AgentFilter, AgentRow } from "../../store/agents.js";
import { commaList, count, pattern, text, toggle } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

/** Live agents are few; the ended ones pile up. */
const ENDED_LIMIT = 1000;

export default defineVerb({
  summary: "List agents, newest first.",
  details: "Ended and lost agents are left out unless `--all` or `--status` asks for them.",
  examples: [
    ["See what is running", "orcr agent ls"],
    ["Find those that need input", "orcr agent ls 'review/**' --status blocked"],
  ],
  input: {
    pattern,
    all: toggle.describe("Include those that have ended."),
    unmanaged: toggle.describe("Then list those that a host sees in your own sessions, under unmanaged/."),
    status: commaList(z.enum(AGENT_STATUSES)).optional().describe("Only those with one of these statuses."),
    agent: text.optional().describe("Only those of this provider."),
    parent: text.optional().describe("Only those that this agent started."),
    limit: count.optional().describe(`At most this many. Default: every live one, or ${ENDED_LIMIT} with ended ones.`),
  },
  positionals: ["pattern"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "host_unavailable", "protocol_mismatch"],
  async run(input, context) {
    const call = await context.connect();
    const live = !input.all && !input.status?.some((status) => status === "ended" || status === "lost");
    const limit = input.limit ?? (live ? undefined : ENDED_LIMIT);
    const parentId = input.parent === undefined ? undefined : resolveTarget(call, input.parent).id;
    const filter = { live, statuses: input.status, provider: input.agent, parentId, limit: limit && limit + 1 };
    const agents = call.runtime.store.db.snapshot(() => {
      const rows = select(call, input.pattern, filter);
      if (input.limit === undefined && limit && rows.length > limit)
        call.warn(`Only the newest ${limit} are listed. Raise --limit.`);
      return rows.slice(0, limit).map((agent) => agentView(call.runtime, agent));
    });
    const wanted = input.unmanaged || (input.pattern !== undefined && isUnmanaged(call, input.pattern));
    if (!wanted || parentId !== undefined) return { result: { agents } };
    const { findUnmanaged } = await import("../../services/views/unmanaged.js");
    const { sightings, error } = await findUnmanaged(call, input.pattern);
    const others = sightings
      .map(({ view }) => view)
      .filter(
        ({ status, provider }) => (input.status?.includes(status) ?? true) && provider === (input.agent ?? provider),
      );
    return { result: { agents: [...agents, ...others].slice(0, input.limit) }, error };
  },
});

function select(call: Call, target: string | undefined, filter: AgentFilter): AgentRow[] {
  const ids = target === undefined ? undefined : matchTarget(call, target, filter).map(({ id }) => id);
  return call.runtime.store.agents.list({ ...filter, ids });
}
