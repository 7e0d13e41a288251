import { rmSync } from "node:fs";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { resumeCollection } from "../../core/scheduling/gc.js";
import { isLocked } from "../../os/lock.js";
import { releasePlaceholders } from "../../os/placeholders.js";
import { ProcessFamily } from "../../os/process-family.js";
import { TUI_GRACE_MS } from "../../sessions/pane/processes.js";
import type { AttachmentRow } from "../../store/attachments.js";
import { transition } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

/** Stops whatever the attachment has left running, and gives its agent back to admission and collection. */
export async function releaseAttachment(
  runtime: Runtime,
  { id, agent_id }: Omit<AttachmentRow, "exclusive">,
): Promise<void> {
  const { home, store } = runtime;
  await new ProcessFamily(LAUNCH_VARIABLE, id, { guest: true }).stop(TUI_GRACE_MS);
  releasePlaceholders(home, id);
  for (const path of [home.path("panes", id), home.lockFile(id)]) rmSync(path, { recursive: true, force: true });
  transition(runtime, (tx) => {
    if (!store.attachments.find(id)) return;
    store.attachments.remove(id);
    const agent = store.agents.find(agent_id);
    if (agent) store.agents.update(agent, { gc_at: null });
    resumeCollection(tx, agent_id);
  });
}

/** Also those of agents that have ended, since a person may have suspended the process that would notice. */
export async function releaseDeadAttachments(runtime: Runtime): Promise<void> {
  const { home, store } = runtime;
  const dead = store.attachments
    .all()
    .filter(({ id, agent_id }) => store.agents.find(agent_id)?.ended_at !== null || !isLocked(home.lockFile(id)));
  for (const attachment of dead) await releaseAttachment(runtime, attachment);
}
