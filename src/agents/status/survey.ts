import { type Failure, OrcrError } from "../../contract/errors.js";
import { isPath } from "../../contract/path.js";
import type { HostReport } from "../../contract/status.js";
import type { HostIntegration, Pane, PaneDriver } from "../../hosts/driver.js";
import type { PaneHost } from "../../hosts/registry.js";
import { findPlace, openDriver } from "../../sessions/drivers.js";
import type { PaneRow } from "../../store/panes.js";
import type { Call } from "../call.js";
import type { Runtime } from "../runtime.js";

export interface Survey {
  host: PaneHost;
  report: HostReport;
  /** Null if the host couldn't say. */
  integrations: Record<string, HostIntegration> | null;
}

/** Asks a host all at once, so that one that hangs costs a single deadline. It starts and changes nothing. */
export async function surveyHost(
  { runtime, env }: Call,
  host: PaneHost,
  { check }: { check: boolean },
): Promise<Survey> {
  const { config, home, sandboxed } = runtime;
  const place = findPlace(host, config, env);
  let error: Failure | null = null;
  const ask = async <Answer>(question: (driver: PaneDriver) => Promise<Answer>): Promise<Answer | null> => {
    // A sandbox hides the host's socket, which would look like a session that isn't running.
    if (!place || sandboxed) return null;
    try {
      return await question(await openDriver(home, place, env));
    } catch (thrown) {
      if (!(thrown instanceof OrcrError)) throw thrown;
      error ??= thrown.failure;
      return null;
    }
  };
  const [state, strays, integrations, drift] = await Promise.all([
    ask((driver) => driver.describe()),
    ask((driver) => strayPanes(runtime, host, driver)),
    host.integrates ? ask((driver) => driver.integrations()) : null,
    check && host.contract ? ask((driver) => driver.contractDrift()) : null,
  ]);
  const listed = (marked: boolean): HostReport["orphan_panes"] =>
    strays?.flatMap(({ id, workspace, label }) => (isPath(label ?? "") === marked ? { id, workspace, label } : [])) ??
    null;
  const report = {
    installed: place !== null,
    program: place?.program ?? null,
    version: state?.version ?? null,
    session: host.session(config),
    running: state?.running ?? null,
    orphan_panes: listed(true),
    unmarked_panes: listed(false),
    drift,
    error,
  };
  return { host, report, integrations };
}

/** Rows are read before and after, since one is written before its pane is made and deleted after that has gone. */
async function strayPanes({ store }: Runtime, host: PaneHost, driver: PaneDriver): Promise<Pane[]> {
  const before = store.panes.all();
  const panes = await driver.list();
  const rows = [...before, ...store.panes.all()].filter(({ place }) => place.host === host.name);
  // After a host's restart, the label is all that is left to go by.
  const paneOf = (row: PaneRow): Pane | undefined =>
    panes.find(({ terminal }) => terminal === row.terminal) ?? panes.find(({ label }) => label === row.label);
  const claimed = new Set(rows.map(paneOf));
  return panes.filter((pane) => !claimed.has(pane));
}
