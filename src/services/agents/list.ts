import type { agentsResult } from "../../contract/agent.js";
import type { ReportOf } from "../../contract/envelope.js";
import type { AgentStatus } from "../../contract/vocabulary.js";
import { agentView } from "../../core/views/agents.js";
import type { Call } from "../runtime/call.js";
import { isUnmanaged, matchTarget, resolveTarget } from "../targets/agents.js";

/** The default limit when ended agents are listed, since they pile up. */
export const LISTED_AGENTS = 1000;

interface AgentQuery {
  pattern?: string;
  all?: boolean;
  unmanaged?: boolean;
  status?: AgentStatus[];
  agent?: string;
  parent?: string;
  failed?: boolean;
  since?: number;
  limit?: number;
}

/** Newest first, with the unmanaged agents after orcr's own. */
export async function listAgents(call: Call, query: AgentQuery): ReportOf<typeof agentsResult> {
  const { failed, since } = query;
  const looksBack = query.all || failed || since !== undefined;
  const live = !looksBack && !query.status?.some((status) => status === "ended" || status === "lost");
  const limit = query.limit ?? (live ? undefined : LISTED_AGENTS);
  const parentId = query.parent === undefined ? undefined : resolveTarget(call, query.parent).id;
  const filter = {
    live,
    statuses: query.status,
    provider: query.agent,
    parentId,
    failed,
    since,
    limit: limit && limit + 1,
  };
  const agents = call.runtime.store.db.snapshot(() => {
    const ids = query.pattern === undefined ? undefined : matchTarget(call, query.pattern, filter).map(({ id }) => id);
    const rows = call.runtime.store.agents.list({ ...filter, ids });
    if (query.limit === undefined && limit && rows.length > limit)
      call.warn(`Only the newest ${limit} are listed. Raise --limit.`);
    return rows.slice(0, limit).map((agent) => agentView(call.runtime, agent));
  });
  const wanted = query.unmanaged || (query.pattern !== undefined && isUnmanaged(call, query.pattern));
  if (!wanted || parentId !== undefined || failed) return { result: { agents } };
  const { findUnmanaged } = await import("../targets/unmanaged.js");
  const { unmanaged, error } = await findUnmanaged(call, query.pattern);
  const others = unmanaged
    .map(({ view }) => view)
    .filter(
      ({ status, provider }) => (query.status?.includes(status) ?? true) && provider === (query.agent ?? provider),
    );
  return { result: { agents: [...agents, ...others].slice(0, query.limit) }, error };
}
