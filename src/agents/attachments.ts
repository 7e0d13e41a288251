import { rmSync } from "node:fs";
import { LAUNCH_VARIABLE } from "../contract/variables.js";
import { isLocked } from "../os/lock.js";
import { ProcessFamily } from "../os/process-family.js";
import type { AttachmentRow } from "../store/attachments.js";
import { resumeCollection } from "./gc.js";
import type { Runtime } from "./runtime.js";
import { transition } from "./transition.js";

/** Stops whatever the attachment has left running, and gives its agent back to admission and collection. */
export async function releaseAttachment(runtime: Runtime, { id, agent_id }: AttachmentRow): Promise<void> {
  const { home } = runtime;
  await new ProcessFamily(LAUNCH_VARIABLE, id).stop();
  for (const path of [home.path("panes", id), home.lockFile(id)]) rmSync(path, { recursive: true, force: true });
  transition(runtime, (tx) => {
    tx.store.attachments.remove(id);
    resumeCollection(tx, agent_id);
  });
}

export async function releaseDeadAttachments(runtime: Runtime): Promise<void> {
  const dead = runtime.store.attachments.all().filter(({ id }) => !isLocked(runtime.home.lockFile(id)));
  for (const attachment of dead) await releaseAttachment(runtime, attachment);
}
