import { rmSync } from "node:fs";
import { keepsProcesses } from "../../core/attempts/leftovers.js";
import { workspaceOf } from "../../core/turns/placement.js";
import { releasePlaceholders } from "../../os/placeholders/placeholders.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { stopTui } from "../../sessions/pane/processes.js";
import { isSameSession, type PaneRow, type Place } from "../../store/panes.js";
import { deadAmong, familyOf, leftoversOf, withoutWrappers } from "../cleanup/leftovers.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import {
  driverOf,
  findPane,
  hasTui,
  ignoreHostErrors,
  locationOf,
  matchPane,
  withHostLock,
  withPaneLock,
} from "./host.js";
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
  const moved = await ignoreHostErrors(async () => {
    if (workspace === undefined || workspace === pane.workspace || !hasTui(runtime, pane)) return undefined;
    const driver = await driverOf(runtime, pane.place);
    const found = await findPane(runtime, driver, pane);
    return found && driver.move(found, workspace);
  });
  if (moved) dispatch(runtime, { type: "PaneUpdated", pane, changes: locationOf(moved) });
  dispatch(runtime, { type: "PaneMoved", pane, workspace });
}

async function maintainPane(runtime: Runtime, { id, agent_id }: PaneRow): Promise<void> {
  // The watcher does this too, but it may have died.
  reviewPane(runtime, agent_id);
  const pane = runtime.store.panes.find(id);
  if (!pane || (!pane.closing && runtime.store.attempts.openOf(agent_id))) return;
  if (pane.closing || (await hasVanished(runtime, pane))) await closePane(runtime, pane);
  else await movePane(runtime, pane);
}

/** Asks the host whether a person has closed the pane. A shell that the host has put in its place may be in use, and stays. */
async function hasVanished(runtime: Runtime, pane: PaneRow): Promise<boolean> {
  if (hasTui(runtime, pane)) return false;
  const gone = await ignoreHostErrors(
    async () => !(await findPane(runtime, await driverOf(runtime, pane.place), pane)),
  );
  return gone === true && dispatch(runtime, { type: "PaneVanished", pane });
}

/** Stops the TUI and its tools, and then always closes the pane: if the host is down or stuck, once it is back. */
export async function closePane(runtime: Runtime, pane: PaneRow): Promise<void> {
  const { id, agent_id, place } = pane;
  const folder = new PaneFolder(runtime.home, id);
  const agent = runtime.store.agents.find(agent_id);
  const family = familyOf(runtime, agent_id, id);
  const leftovers = leftoversOf(family);
  const keepTools = leftovers.length > 0 && agent !== null && keepsProcesses(agent);
  const vanished = !(await stopTui(folder, family, keepTools));
  const stopped = keepTools ? await deadAmong(family, leftovers) : leftovers;
  releasePlaceholders(runtime.home, id);
  const goneForGood = await ignoreHostErrors(async () => {
    const driver = await driverOf(runtime, place);
    const panes = await driver.list();
    const found = matchPane(runtime, panes, pane);
    if (found) await driver.close(found);
    return !vanished || panes.length > 0;
  });
  rmSync(folder.root, { recursive: true, force: true });
  dispatch(runtime, {
    type: "PaneClosed",
    pane,
    stopped: withoutWrappers(runtime, agent_id, stopped),
    toolsKept: keepTools,
    mayReturn: !goneForGood,
  });
}

/** Closes the shells that a host has brought back in place of panes that were closed while it was down. */
export async function closeReturnedPanes(runtime: Runtime, place: Place): Promise<void> {
  const { panes, unclosedPanes } = runtime.store;
  const unclosed = unclosedPanes.in(place);
  if (unclosed.length === 0) return;
  await ignoreHostErrors(async () => {
    const driver = await driverOf(runtime, place);
    const shown = await driver.list();
    if (shown.length === 0) return;
    for (const row of unclosed) {
      // A pane with this label is being opened, and the two can't be told apart until it has its terminal.
      if (panes.all().some(({ label, terminal }) => label === row.label && terminal === null)) continue;
      const found = matchPane(runtime, shown, row);
      if (found) await driver.close(found);
      dispatch(runtime, { type: "UnclosedPaneGone", id: row.id });
    }
  });
}

/** Stops orcr's session on the host once it has no panes, so that an idle orcr leaves no process running. */
async function stopIfUnused(runtime: Runtime, place: Place): Promise<void> {
  const isUsed = (): boolean => runtime.store.panes.all().some((pane) => isSameSession(pane.place, place));
  if (isUsed()) return;
  await ignoreHostErrors(() =>
    withHostLock(runtime, async () => {
      const driver = await driverOf(runtime, place);
      if (!isUsed() && (await driver.list()).length === 0) await driver.stop();
    }),
  );
}
