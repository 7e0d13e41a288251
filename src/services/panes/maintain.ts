import { condemnPane, nextCheck, unattendedPane, workspaceOf } from "../../core/turns/placement.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { isTuiRunning } from "../../sessions/pane/processes.js";
import type { PaneRow } from "../../store/panes.js";
import { transition } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { closeHusks, closePane, stopIfUnused } from "./close.js";
import { despiteHost, driverOf, findPane, whereabouts } from "./find.js";
import { withPaneLock } from "./locks.js";

/** How long a chore is left to the process that took it on, before the alarm has it tried again. */
const RETRY_MS = 20_000;

export async function doChores(runtime: Runtime, panes: PaneRow[]): Promise<void> {
  transition(runtime, (tx) => {
    for (const pane of panes) tx.store.panes.update(pane, { due_at: tx.now + RETRY_MS });
  });
  await Promise.all(panes.map((pane) => withPaneLock(runtime, pane.agent_id, () => doChore(runtime, pane.id))));
  for (const place of new Map(panes.map(({ place }) => [JSON.stringify(place), place])).values()) {
    await closeHusks(runtime, place);
    await stopIfUnused(runtime, place);
  }
}

/** Puts the pane where its agent's status says. One that can't be moved stays, which harms nothing. */
export async function movePane(runtime: Runtime, pane: PaneRow): Promise<void> {
  const { store } = runtime;
  const wanted = (): string | undefined => {
    const agent = store.agents.find(pane.agent_id);
    return agent ? workspaceOf(agent) : undefined;
  };
  const workspace = wanted();
  const moved = await despiteHost(async () => {
    if (workspace === undefined || workspace === pane.workspace || !hasTui(runtime, pane)) return undefined;
    const driver = await driverOf(runtime, pane.place);
    const found = await findPane(runtime, driver, pane);
    return found && driver.move(found, workspace);
  });
  transition(runtime, (tx) => {
    if (moved) store.panes.update(pane, whereabouts(moved));
    // The agent may have been parked or ended meanwhile, and then the pane is due again.
    if (store.panes.find(pane.id)?.closing || wanted() !== workspace) return;
    store.panes.update(pane, { workspace, due_at: nextCheck(tx) });
  });
}

async function doChore(runtime: Runtime, id: string): Promise<void> {
  const pane = runtime.store.panes.find(id);
  if (!pane) return;
  if (pane.closing || (await condemnIfGone(runtime, pane))) await closePane(runtime, pane);
  else await movePane(runtime, pane);
}

/** A pane that a person closes says nothing. A shell that a host has put in its place may be in use, so it stays. */
async function condemnIfGone(runtime: Runtime, pane: PaneRow): Promise<boolean> {
  if (hasTui(runtime, pane)) return false;
  const gone = await despiteHost(async () => !(await findPane(runtime, await driverOf(runtime, pane.place), pane)));
  return transition(runtime, (tx) => {
    if (!gone || unattendedPane(tx, pane.agent_id)?.id !== pane.id) return false;
    condemnPane(tx, pane);
    return true;
  });
}

function hasTui({ home }: Runtime, { id }: PaneRow): boolean {
  return isTuiRunning(new PaneFolder(home, id), id);
}
