import type { Runtime } from "../runtime/runtime.js";

/**
 * Closes, moves and checks on the panes that are due for it. Of the agents in `agentIds` it also takes over a closing
 * that another process has begun. With no pane it costs one query, and loads nothing.
 */
export async function maintainDuePanes(runtime: Runtime, agentIds: string[] = []): Promise<void> {
  if (runtime.sandboxed) return;
  const due = runtime.store.panes.due(Date.now(), agentIds);
  if (due.length > 0) await (await import("./maintain.js")).maintainPanes(runtime, due);
}
