import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { namesIn, removeTree } from "../../os/files.js";
import { type Runtime, withWriteLock } from "../runtime/runtime.js";
import { providersOf } from "./leftovers.js";

/** Deletes the temporary and channel folders of the agents that have ended, and what their sandboxes left behind. */
export function cleanUpSandboxes(runtime: Runtime): void {
  const { home, store, sandboxed } = runtime;
  const isOver = (id: string): boolean => store.nodes.find(id)?.ended_at !== null;
  const ended = sandboxed ? [] : namesIn(home.temporaryDir("")).filter(isOver);
  if (ended.length === 0) return;
  // Under the write lock no agent can come back or start. A cache may be large, so it is only moved aside here.
  const movedAside = withWriteLock(runtime, () => {
    const running = [...store.attempts.open(), ...store.panes.all(), ...store.attachments.all()].map(
      (row) => row.agent_id,
    );
    const due = ended.filter((id) => isOver(id) && !running.includes(id) && existsSync(home.temporaryDir(id)));
    return due.map((id) => {
      const agent = store.agents.find(id);
      if (agent) for (const provider of providersOf(runtime, id)) provider.cleanUp?.(home.dataDir(agent));
      removeTree(home.channelDir(id));
      // With no agent it may be one that another process has moved aside, and is deleting now.
      if (!agent) return home.temporaryDir(id);
      const aside = home.temporaryDir(randomUUID());
      renameSync(home.temporaryDir(id), aside);
      return aside;
    });
  });
  for (const folder of movedAside) removeTree(folder);
}
