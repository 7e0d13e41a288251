import { workspaceOf } from "../../core/turns/placement.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { isTuiRunning } from "../../sessions/pane/processes.js";
import type { PaneRow } from "../../store/panes.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { closePane, closeReturnedPanes, stopIfUnused } from "./close.js";
import { despiteHost, driverOf, findPane, whereabouts } from "./find.js";
import { withPaneLock } from "./locks.js";
import { reviewPane } from "./review.js";

/** Closes, moves or checks on each of these panes. */
export async function maintainPanes(runtime: Runtime, panes: PaneRow[]): Promise<void> {
  dispatch(runtime, { type: "PanesReserved", panes });
  await Promise.all(panes.map((pane) => withPaneLock(runtime, pane.agent_id, () => maintainPane(runtime, pane))));
  for (const place of new Map(panes.map(({ place }) => [JSON.stringify(place), place])).values()) {
    await closeReturnedPanes(runtime, place);
    await stopIfUnused(runtime, place);
  }
}

/** Puts the pane where its agent's status says. One that can't be moved stays, which harms nothing. */
export async function movePane(runtime: Runtime, pane: PaneRow): Promise<void> {
  const { store } = runtime;
  const agent = store.agents.find(pane.agent_id);
  const workspace = agent ? workspaceOf(agent) : undefined;
  const moved = await despiteHost(async () => {
    if (workspace === undefined || workspace === pane.workspace || !hasTui(runtime, pane)) return undefined;
    const driver = await driverOf(runtime, pane.place);
    const found = await findPane(runtime, driver, pane);
    return found && driver.move(found, workspace);
  });
  if (moved) dispatch(runtime, { type: "PaneUpdated", pane, changes: whereabouts(moved) });
  dispatch(runtime, { type: "PaneMoved", pane, workspace });
}

async function maintainPane(runtime: Runtime, { id, agent_id }: PaneRow): Promise<void> {
  // In case the process that should have done this has died.
  reviewPane(runtime, agent_id);
  const pane = runtime.store.panes.find(id);
  if (!pane || (!pane.closing && runtime.store.attempts.openOf(agent_id))) return;
  if (pane.closing || (await hasVanished(runtime, pane))) await closePane(runtime, pane);
  else await movePane(runtime, pane);
}

/** Nothing reports a pane that a person closes, so the host is asked. A shell that a host has put in its place may be in use, so it stays. */
async function hasVanished(runtime: Runtime, pane: PaneRow): Promise<boolean> {
  if (hasTui(runtime, pane)) return false;
  const gone = await despiteHost(async () => !(await findPane(runtime, await driverOf(runtime, pane.place), pane)));
  return gone === true && dispatch(runtime, { type: "PaneVanished", pane });
}

function hasTui({ home }: Runtime, { id }: PaneRow): boolean {
  return isTuiRunning(new PaneFolder(home, id), id);
}
