import { OrcrError } from "../../contract/errors.js";
import { stopKept } from "../cleanup/leftovers.js";
import { cleanUpSandboxes } from "../cleanup/sandboxes.js";
import { maintainDuePanes } from "../panes/due.js";
import type { Runtime } from "../runtime/runtime.js";
import { STOP_WAIT_MS, until } from "./until.js";

/** Waits until the processes of these agents' finished turns, and the TUIs of those that have ended, are gone. */
export async function processesGone(runtime: Runtime, agentIds: string[]): Promise<void> {
  const { agents, attachments, attempts, kept, panes } = runtime.store;
  const ids = new Set(agentIds);
  const lingering = (): string[] =>
    [
      ...attempts.open().filter((attempt) => attempt.released_at !== null),
      ...panes.all().filter((pane) => pane.closing),
      ...kept.due(),
      ...attachments.all().filter(({ exclusive, agent_id }) => exclusive && agents.find(agent_id)?.ended_at !== null),
    ]
      .map(({ agent_id }) => agent_id)
      .filter((id) => ids.has(id));
  await maintainDuePanes(runtime, agentIds);
  await stopKept(runtime);
  if ((await until(runtime, () => lingering().length === 0, { waitMs: STOP_WAIT_MS })) === "done")
    return cleanUpSandboxes(runtime);
  throw new OrcrError("timeout", "The agents were stopped, but some of their processes are still there.", {
    hint: "Run `orcr tick` to try again. A process in uninterruptible sleep can't be killed.",
    retryable: true,
    details: { of: "wait", agent_ids: lingering() },
  });
}
