import type { Runtime } from "../runtime.js";

/**
 * Closes and moves the panes that are due for it. Of the agents in `agentIds` it also takes over what another
 * process has begun. With no pane it costs one query, and loads nothing.
 */
export async function tendPanes(runtime: Runtime, agentIds: string[] = []): Promise<void> {
  if (runtime.sandboxed) return;
  const now = Date.now();
  const due = runtime.store.panes
    .due(Number.MAX_SAFE_INTEGER)
    .filter((pane) => (pane.due_at as number) <= now || agentIds.includes(pane.agent_id));
  if (due.length > 0) await (await import("./chores.js")).doChores(runtime, due);
}
