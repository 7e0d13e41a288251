import type { Config } from "../config/defaults.js";
import { OrcrError } from "../contract/errors.js";
import type { HostName } from "../contract/vocabulary.js";
import { PANE_HOSTS, type PaneHost } from "../hosts/registry.js";
import type { PaneDriver } from "../hosts/shared/driver.js";
import type { Environment } from "../os/environment.js";
import { locate } from "../os/executable.js";
import { makePrivateDirectory } from "../os/files.js";
import type { Home } from "../os/home.js";
import type { Place } from "../store/panes.js";

export function paneHost(name: HostName): PaneHost {
  return PANE_HOSTS.find((host) => host.name === name) as PaneHost;
}

/** Where the host would put a new pane, or null if it is not installed. */
export function findPlace(host: PaneHost, config: Config, env: Environment): Place | null {
  const [program] = locate([host.name], env) ?? [];
  return program === undefined ? null : { host: host.name, program, session: host.session(config) };
}

export function installedPlace(host: PaneHost, config: Config, env: Environment): Place {
  const place = findPlace(host, config, env);
  if (place) return place;
  throw new OrcrError("host_unavailable", `${host.name} is not installed: no program "${host.name}" was found.`, {
    hint: host.installHint,
    retryable: false,
    details: { host: host.name },
  });
}

export function openDriver(home: Home, { host, program, session }: Place, env: Environment): Promise<PaneDriver> {
  return paneHost(host).open({ program, session, env, stateDir: makePrivateDirectory(home.path("hosts")) });
}
