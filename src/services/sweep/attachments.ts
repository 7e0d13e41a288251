import { rmSync } from "node:fs";
import { releasePlaceholders } from "../../os/placeholders/placeholders.js";
import { ProcessFamily } from "../../os/processes/family.js";
import { TUI_GRACE_MS } from "../../sessions/pane/processes.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

/** Stops whatever the attachment has left running, and gives its agent back. */
export async function releaseAttachment(runtime: Runtime, id: string): Promise<void> {
  const { home } = runtime;
  await new ProcessFamily(home, id, { guest: true }).stop(TUI_GRACE_MS);
  releasePlaceholders(home, id);
  for (const path of [home.path("panes", id), home.lockFile(id)]) rmSync(path, { recursive: true, force: true });
  dispatch(runtime, { type: "PersonLeft", id });
}
