import { OrcrError } from "../../contract/errors.js";
import type { Pane, PaneDriver } from "../../hosts/shared/driver.js";
import { openDriver } from "../../sessions/drivers.js";
import type { PaneRow, Place, UnclosedPaneRow } from "../../store/panes.js";
import type { Runtime } from "../runtime/runtime.js";

// From a row to the pane that the host has for it.

type Sought = UnclosedPaneRow & Partial<Pick<PaneRow, "terminal">>;

export function driverOf({ home, ownEnvironment }: Runtime, place: Place): Promise<PaneDriver> {
  return openDriver(home, place, ownEnvironment);
}

export async function findPane(runtime: Runtime, driver: PaneDriver, row: Sought): Promise<Pane | undefined> {
  return matchPane(runtime, await driver.list(), row);
}

/**
 * A host that restarts, or hands over to a newer one, gives its panes new terminals and keeps their labels and
 * locations. It takes both to match, since an orphan may have the label, and a new pane the location.
 */
export function matchPane({ store }: Runtime, panes: Pane[], row: Sought): Pane | undefined {
  const same = panes.find(({ terminal }) => terminal === row.terminal);
  if (same) return same;
  const renewed = panes.find(({ id, label }) => id === row.location && label === row.label);
  // A namesake with no terminal is being made, and may be this very pane.
  const isRival = (other: PaneRow): boolean =>
    other.id !== row.id && other.label === row.label && [null, renewed?.terminal].includes(other.terminal);
  return renewed && !store.panes.all().some(isRival) ? renewed : undefined;
}

/** What a row keeps of where its pane is. */
export function whereabouts({ terminal, id }: Pane): Pick<PaneRow, "terminal" | "location"> {
  return { terminal, location: id };
}

/** Undefined if the host is stuck or refuses, which must keep no agent from ending or going on. */
export async function despiteHost<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (thrown) {
    if (thrown instanceof OrcrError) return undefined;
    throw thrown;
  }
}
