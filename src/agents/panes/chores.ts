import { rmSync } from "node:fs";
import { OrcrError } from "../../contract/errors.js";
import type { Pane, PaneDriver } from "../../hosts/driver.js";
import { makePrivateDirectory } from "../../os/home.js";
import { withResourceLock } from "../../os/resource-lock.js";
import { openDriver } from "../../sessions/drivers.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { isTuiRunning, stopTui } from "../../sessions/pane/processes.js";
import type { PaneRow, Place } from "../../store/panes.js";
import { resumeCollection } from "../gc.js";
import type { Runtime } from "../runtime.js";
import { transition } from "../transition.js";
import { workspaceOf } from "./placement.js";

/** How long a chore is left to the process that took it on, before the alarm has it tried again. */
const RETRY_MS = 20_000;

export async function doChores(runtime: Runtime, panes: PaneRow[]): Promise<void> {
  transition(runtime, (tx) => {
    for (const pane of panes) tx.store.panes.update(pane, { due_at: tx.now + RETRY_MS });
  });
  await Promise.all(panes.map((pane) => withPaneLock(runtime, pane.agent_id, () => doChore(runtime, pane.id))));
  const places = new Map(panes.map(({ place }) => [JSON.stringify(place), place]));
  for (const place of places.values()) await despiteHost(() => stopIfUnused(runtime, place));
}

/** Whoever makes, moves or closes an agent's pane holds this. */
export function withPaneLock<Result>({ home }: Runtime, agentId: string, work: () => Promise<Result>): Promise<Result> {
  makePrivateDirectory(home.path("panes"));
  return withResourceLock(home.path("panes", agentId), work);
}

/** Whoever stops a host's session holds this. Whoever is about to use one stores a pane, and then passes through. */
export function withHostLock({ home }: Runtime, work: () => Promise<void>): Promise<void> {
  return withResourceLock(makePrivateDirectory(home.path("hosts")), work);
}

export function driverOf({ home, ownEnvironment }: Runtime, { place }: Pick<PaneRow, "place">): Promise<PaneDriver> {
  return openDriver(home, place, ownEnvironment);
}

/** Stops the TUI and its tools, and then always closes the pane. */
export async function closePane(runtime: Runtime, pane: PaneRow): Promise<void> {
  const folder = new PaneFolder(runtime.home, pane.id);
  const vanished = !(await stopTui(folder, pane.id));
  let mayReturn = true;
  await despiteHost(async () => {
    const driver = await driverOf(runtime, pane);
    const found = vanished ? await findPane(runtime, driver, pane) : pane.terminal && { terminal: pane.terminal };
    if (found) await driver.close(found);
    mayReturn = vanished && !found && pane.terminal !== null && (await driver.list()).length === 0;
  });
  rmSync(folder.root, { recursive: true, force: true });
  transition(runtime, (tx) => {
    tx.store.panes.remove(pane.id);
    if (mayReturn) tx.store.panes.husks.insert({ id: pane.id, label: pane.label, place: pane.place });
    resumeCollection(tx, pane.agent_id);
  });
}

/** For when the session is known to be running. */
export async function closeHusks(runtime: Runtime, driver: PaneDriver, place: Place): Promise<void> {
  const { db, panes } = runtime.store;
  for (const husk of panes.husks.in(place)) {
    const found = await findPane(runtime, driver, { ...husk, terminal: null });
    if (found) await driver.close(found);
    if (found || !isBeingMade(runtime, husk)) db.write(() => panes.husks.remove(husk.id));
  }
}

/** Puts the pane where its agent's status says. One that can't be moved stays, which harms nothing. */
export async function movePane(runtime: Runtime, pane: PaneRow): Promise<void> {
  const { store } = runtime;
  const workspace = workspaceOf(store.agents.get(pane.agent_id));
  await despiteHost(async () => {
    const driver = await driverOf(runtime, pane);
    const found =
      isTuiRunning(new PaneFolder(runtime.home, pane.id), pane.id) && (await findPane(runtime, driver, pane));
    if (found) await driver.move(found, workspace);
  });
  transition(runtime, () => {
    // The agent may have been parked or ended meanwhile, and then the pane is due again.
    const current = !store.panes.find(pane.id)?.closing && workspaceOf(store.agents.get(pane.agent_id)) === workspace;
    if (current) store.panes.update(pane, { workspace, due_at: null });
  });
}

/** A host that has restarted has given its panes new terminals, so then the label is all that is left to go by. */
export async function findPane(
  runtime: Runtime,
  driver: PaneDriver,
  row: Pick<PaneRow, "id" | "label" | "terminal">,
): Promise<Pane | undefined> {
  const panes = await driver.list();
  const same = panes.find(({ terminal }) => terminal === row.terminal);
  if (same || isBeingMade(runtime, row)) return same;
  const taken = runtime.store.panes.all().map(({ terminal }) => terminal);
  return panes.find(({ label, terminal }) => label === row.label && !taken.includes(terminal));
}

/** Whether another pane has this label and no terminal yet, so that it can't be told from this one. */
function isBeingMade({ store }: Runtime, { id, label }: Pick<PaneRow, "id" | "label">): boolean {
  return store.panes.all().some((other) => other.id !== id && other.label === label && other.terminal === null);
}

async function doChore(runtime: Runtime, id: string): Promise<void> {
  const pane = runtime.store.panes.find(id);
  if (pane?.closing) await closePane(runtime, pane);
  else if (pane && pane.due_at !== null) await movePane(runtime, pane);
}

/** At rest orcr has no process, so its session ends with its last pane, unless a person has opened one there. */
async function stopIfUnused(runtime: Runtime, place: Place): Promise<void> {
  const isUsed = (): boolean => runtime.store.panes.all().some((pane) => pane.place.host === place.host);
  if (isUsed()) return;
  await withHostLock(runtime, async () => {
    const driver = await driverOf(runtime, { place });
    if (!isUsed() && (await driver.list()).length === 0) await driver.stop();
  });
}

/** A host that is stuck or gone must not keep an agent from ending. What it still shows, `status` lists. */
async function despiteHost(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (thrown) {
    if (!(thrown instanceof OrcrError)) throw thrown;
  }
}
