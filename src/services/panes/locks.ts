import { makePrivateDirectory } from "../../os/files.js";
import { withResourceLock } from "../../os/resource-lock.js";
import type { Runtime } from "../runtime/runtime.js";

/** Whoever makes, moves or closes an agent's pane holds this. */
export function withPaneLock<Result>({ home }: Runtime, agentId: string, work: () => Promise<Result>): Promise<Result> {
  makePrivateDirectory(home.path("panes"));
  return withResourceLock(home.path("panes", agentId), work);
}

/** Held while a host's session is stopped. To use one, record a pane first and then take this lock for a moment. */
export function withHostLock({ home }: Runtime, work: () => Promise<void>): Promise<void> {
  return withResourceLock(makePrivateDirectory(home.path("hosts")), work);
}
