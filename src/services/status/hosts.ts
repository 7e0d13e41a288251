import { type Failure, OrcrError } from "../../contract/errors.js";
import { isPath } from "../../contract/path.js";
import type { HostReport } from "../../contract/status.js";
import type { PaneHost } from "../../hosts/registry.js";
import type { HostIntegration, Pane, PaneDriver } from "../../hosts/shared/driver.js";
import { kindOf } from "../../providers/registry.js";
import type { Provider } from "../../providers/shared/provider.js";
import { findPlace, hostSocket, isUsable, openDriver } from "../../sessions/hosts.js";
import { isSameSession, type Place } from "../../store/panes.js";
import { matchPane } from "../panes/host.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";

export interface HostFindings {
  host: PaneHost;
  /** Whether new agents go there by default. */
  isDefault: boolean;
  report: HostReport;
  /** Null if the host couldn't say. */
  integrations: Record<string, HostIntegration> | null;
}

/** Asks a host all at once, so that one that hangs costs a single deadline. It starts and changes nothing. */
export async function askHost(
  { runtime, env }: Call,
  host: PaneHost,
  { check, isDefault }: { check: boolean; isDefault: boolean },
): Promise<HostFindings> {
  const { config, home, sandboxed } = runtime;
  const place = findPlace(host, config, env);
  let error: Failure | null = null;
  const ask = async <Answer>(question: (driver: PaneDriver) => Promise<Answer> | undefined): Promise<Answer | null> => {
    // A sandbox hides the host's socket, which would look like a session that isn't running.
    if (!place || sandboxed) return null;
    try {
      return (await question(await openDriver(home, place, env))) ?? null;
    } catch (thrown) {
      if (!(thrown instanceof OrcrError)) throw thrown;
      error ??= thrown.failure;
      return null;
    }
  };
  const [state, strays, integrations, drift] = await Promise.all([
    ask((driver) => driver.describe({ refresh: check })),
    place && ask((driver) => strayPanes(runtime, driver, place)),
    ask((driver) => driver.integrations?.()),
    check ? ask((driver) => driver.contractDrift?.()) : null,
  ]);
  const listed = (marked: boolean): HostReport["orphan_panes"] =>
    strays?.flatMap(({ id, workspace, label }) => (isPath(label ?? "") === marked ? { id, workspace, label } : [])) ??
    null;
  const report = {
    installed: place !== null,
    program: place?.program ?? null,
    version: state?.version ?? null,
    session: host.session(config),
    socket: hostSocket(host.name, config, home),
    running: state?.running ?? null,
    orphan_panes: listed(true),
    unmarked_panes: listed(false),
    drift,
    error,
  };
  return { host, isDefault, report, integrations };
}

/** For each layer that a provider needs in a pane, whether it is there. Null where a host couldn't say. */
export function layersOf(provider: Provider, findings: HostFindings[]): Record<string, boolean | null> {
  const hosts = findings
    .filter(({ host }) => host.integrates)
    .map(({ host, report, integrations }) => {
      const unknown = report.installed ? null : false;
      return [host.name, integrations ? isUsable(integrations[kindOf(provider)]?.state) : unknown];
    });
  return { orcr: provider.pane !== undefined, ...Object.fromEntries(hosts) };
}

/** Rows are read before and after, since one is written before its pane is made and deleted after that has gone. */
async function strayPanes(runtime: Runtime, driver: PaneDriver, place: Place): Promise<Pane[]> {
  const stored = runtime.store.panes;
  const before = stored.all();
  const panes = await driver.list();
  const rows = [...before, ...stored.all()].filter((row) => isSameSession(row.place, place));
  const claimed = [...rows, ...runtime.store.unclosedPanes.in(place)].map((row) => matchPane(runtime, panes, row));
  const beingMade = rows.filter(({ terminal }) => terminal === null).map(({ label }) => label);
  return panes.filter((pane) => !claimed.includes(pane) && !beingMade.includes(pane.label ?? ""));
}
