import { OrcrError } from "../../contract/errors.js";
import { type Pane, type PaneDriver, PaneGone } from "../../hosts/shared/driver.js";
import { makePrivateDirectory } from "../../os/files.js";
import { withResourceLock } from "../../os/locks/resource-lock.js";
import { openDriver } from "../../sessions/hosts.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { isTuiRunning } from "../../sessions/pane/processes.js";
import type { AgentRow } from "../../store/agents.js";
import type { PaneRow, Place, UnclosedPaneRow } from "../../store/panes.js";
import type { Call } from "../runtime/call.js";
import { type Runtime, refuseInSandbox } from "../runtime/runtime.js";

// Reaching the host of a pane that is in the store: its driver, the pane itself, and the locks on both.

type Sought = UnclosedPaneRow & Partial<Pick<PaneRow, "terminal">>;

export function driverOf({ home, ownEnvironment }: Runtime, place: Place): Promise<PaneDriver> {
  return openDriver(home, place, ownEnvironment);
}

export async function findPane(runtime: Runtime, driver: PaneDriver, row: Sought): Promise<Pane | undefined> {
  return matchPane(runtime, await driver.list(), row);
}

/**
 * A host that restarts, or hands over to a newer one, gives its panes new terminals and keeps their labels and
 * locations. Both must match, since an old pane may have the same label, and a new one the same location.
 */
export function matchPane({ store }: Runtime, panes: Pane[], row: Sought): Pane | undefined {
  const same = panes.find(({ terminal }) => terminal === row.terminal);
  if (same) return same;
  const renewed = panes.find(({ id, label }) => id === row.location && label === row.label);
  // Another row with this label and no terminal yet is being opened, and the pane that was found may be its.
  const isRival = (other: PaneRow): boolean =>
    other.id !== row.id && other.label === row.label && [null, renewed?.terminal].includes(other.terminal);
  return renewed && !store.panes.all().some(isRival) ? renewed : undefined;
}

/** The columns that say where a pane is. */
export function locationOf({ terminal, id }: Pane): Pick<PaneRow, "terminal" | "location"> {
  return { terminal, location: id };
}

/** Gives undefined if the host is stuck or refuses, since that must not keep an agent from ending or going on. */
export async function ignoreHostErrors<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (thrown) {
    if (thrown instanceof OrcrError) return undefined;
    throw thrown;
  }
}

/** Whoever makes, moves or closes an agent's pane holds this. */
export function withPaneLock<Result>({ home }: Runtime, agentId: string, work: () => Promise<Result>): Promise<Result> {
  makePrivateDirectory(home.path("panes"));
  return withResourceLock(home.path("panes", agentId), work);
}

/** Held while stopping a host's session. To use a session safely, record a pane first, then take this lock briefly. */
export function withHostLock({ home }: Runtime, work: () => Promise<void>): Promise<void> {
  return withResourceLock(makePrivateDirectory(home.path("hosts")), work);
}

export function hasTui({ home }: Runtime, { id }: PaneRow): boolean {
  return isTuiRunning(new PaneFolder(home, id), id);
}

/** The agent's pane, if its TUI is running. What a restarted host has put in its place is only a shell. */
export function livePaneOf(runtime: Runtime, agentId: string): PaneRow | null {
  const row = runtime.store.panes.of(agentId);
  return row?.terminal && !row.closing && hasTui(runtime, row) ? row : null;
}

export async function readScreen(call: Call, agent: AgentRow): Promise<string> {
  refuseInSandbox(call.runtime);
  const row = livePaneOf(call.runtime, agent.id);
  if (!row) {
    throw new OrcrError("invalid_state", `${agent.path} has no pane: it is ${agent.status} on ${agent.host}.`, {
      hint: `Read its conversation with \`orcr agent logs /${agent.path}\`.`,
      details: { status: agent.status },
    });
  }
  const { driver, pane } = await reachPane(call, row);
  return driver.read(pane);
}

/** Finds the pane through a driver that has the caller's environment, which a viewer needs. */
export async function reachPane({ runtime, env }: Call, row: PaneRow): Promise<{ driver: PaneDriver; pane: Pane }> {
  const driver = await openDriver(runtime.home, row.place, env);
  const pane = await findPane(runtime, driver, row);
  if (!pane) throw new PaneGone({ terminal: row.terminal ?? "" });
  return { driver, pane };
}
