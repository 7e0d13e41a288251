import { rmSync } from "node:fs";
import { keepsProcesses } from "../../core/attempts/tools.js";
import { releasePlaceholders } from "../../os/placeholders.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { stopTui } from "../../sessions/pane/processes.js";
import { isSameSession, type PaneRow, type Place } from "../../store/panes.js";
import { deadAmong, familyOf, leftoversOf, withoutWrappers } from "../cleanup/leftovers.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { despiteHost, driverOf, matchPane } from "./find.js";
import { withHostLock } from "./locks.js";

/** Stops the TUI and its tools, and then always closes the pane: if the host is down or stuck, once it is back. */
export async function closePane(runtime: Runtime, pane: PaneRow): Promise<void> {
  const { id, agent_id, place } = pane;
  const folder = new PaneFolder(runtime.home, id);
  const agent = runtime.store.agents.find(agent_id);
  const family = familyOf(agent, id);
  const leftovers = leftoversOf(family);
  const keepTools = leftovers.length > 0 && agent !== null && keepsProcesses(agent);
  const vanished = !(await stopTui(folder, family, keepTools));
  const stopped = keepTools ? await deadAmong(family, leftovers) : leftovers;
  releasePlaceholders(runtime.home, id);
  const goneForGood = await despiteHost(async () => {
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
  await despiteHost(async () => {
    const driver = await driverOf(runtime, place);
    const shown = await driver.list();
    if (shown.length === 0) return;
    for (const row of unclosed) {
      // Until a namesake has its terminal, the two can't be told apart.
      if (panes.all().some(({ label, terminal }) => label === row.label && terminal === null)) continue;
      const found = matchPane(runtime, shown, row);
      if (found) await driver.close(found);
      dispatch(runtime, { type: "UnclosedPaneGone", id: row.id });
    }
  });
}

/** At rest orcr has no process, so its session ends with its last pane, unless a person has opened one there. */
export async function stopIfUnused(runtime: Runtime, place: Place): Promise<void> {
  const isUsed = (): boolean => runtime.store.panes.all().some((pane) => isSameSession(pane.place, place));
  if (isUsed()) return;
  await despiteHost(() =>
    withHostLock(runtime, async () => {
      const driver = await driverOf(runtime, place);
      if (!isUsed() && (await driver.list()).length === 0) await driver.stop();
    }),
  );
}
