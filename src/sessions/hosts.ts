import type { Config } from "../config/defaults.js";
import { OrcrError } from "../contract/errors.js";
import type { HostName } from "../contract/vocabulary.js";
import { PANE_HOSTS, type PaneHost } from "../hosts/registry.js";
import type { PaneDriver } from "../hosts/shared/driver.js";
import type { Environment } from "../os/environment.js";
import { locate } from "../os/executable.js";
import { makePrivateDirectory } from "../os/files.js";
import type { Home } from "../os/home.js";
import { kindOf } from "../providers/registry.js";
import type { Provider, Support } from "../providers/shared/provider.js";
import type { Tui } from "../providers/shared/tui.js";
import type { Place } from "../store/panes.js";

interface HostRequest {
  provider: Provider;
  config: Config;
  env: Environment;
  home: Home;
  /** Whether the provider supports all the requested settings on that host. */
  suits(host: HostName): boolean;
}

/** What the provider can do on that host, or null if it can't run there. */
export function supportOn(provider: Provider, host: HostName): Support | null {
  return host === "headless" ? provider.headless : (provider.pane ?? null);
}

export function tuiOf({ name, pane }: Provider): Promise<Tui> {
  if (pane) return pane.tui();
  throw new OrcrError("unsupported", `orcr can't drive the TUI of ${name}.`, {
    hint: "Read its conversation with `orcr agent logs`, and write to it with `orcr agent send`.",
    details: { provider: name },
  });
}

/** A pane host that is installed but lacks an integration is an error, even under `auto`. */
export async function chooseHost(wanted: HostName | "auto", request: HostRequest): Promise<HostName> {
  const { provider, config, env, suits } = request;
  const name = wanted === "auto" ? automaticHost(config, env) : wanted;
  if (name === "headless" || (wanted === "auto" && !(provider.pane && suits(name)))) return "headless";
  const host = paneHost(name);
  if (host.integrates) await requireIntegrations(host, request);
  else if (provider.pane) installedPlace(host, config, env);
  else {
    throw new OrcrError("unsupported", `${provider.name} can't run on ${name}.`, {
      hint: "Use --host headless.",
      details: { provider: provider.name, host: name },
    });
  }
  return name;
}

/** The host that `auto` picks, unless the request needs `headless`. */
export function automaticHost(config: Config, env: Environment): HostName {
  return PANE_HOSTS.find((host) => host.automatic && findPlace(host, config, env))?.name ?? "headless";
}

async function requireIntegrations(host: PaneHost, { provider, config, env, home }: HostRequest): Promise<void> {
  const driver = await openDriver(home, installedPlace(host, config, env), env);
  const own = (await driver.integrations?.())?.[kindOf(provider)];
  const layers = { orcr: provider.pane !== undefined, [host.name]: isUsable(own?.state) };
  const missing = Object.keys(layers).filter((layer) => !layers[layer]);
  if (missing.length === 0) return;
  const lacking = missing.map((layer) => `${layer}'s`).join(" and ");
  throw new OrcrError("integration_missing", `${provider.name} on ${host.name} lacks ${lacking} integration.`, {
    hint: layers.orcr
      ? `Run \`${own?.fix}\`, or use --host headless.`
      : "orcr can't drive its TUI: use --host headless.",
    details: { provider: provider.name, host: host.name, layers, missing, fix: layers.orcr ? own?.fix : null },
  });
}

/** A provider that the host has no integration for needs none. */
export function isUsable(state: string | undefined): boolean {
  return state !== "missing" && state !== "broken";
}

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
