import type { Config } from "../config/defaults.js";
import { OrcrError } from "../contract/errors.js";
import type { HostName } from "../contract/vocabulary.js";
import { PANE_HOSTS, type PaneHost } from "../hosts/registry.js";
import type { PaneDriver } from "../hosts/shared/driver.js";
import type { Environment } from "../os/environment.js";
import { findProgram } from "../os/executable.js";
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
  warn(message: string): void;
  /** Whether the mock stands in for another provider, which should need nothing installed. */
  standsIn: boolean;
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

export async function chooseHost(wanted: HostName | "auto", request: HostRequest): Promise<HostName> {
  if (wanted === "auto") return chooseAutomatically(request);
  if (wanted === "headless") return wanted;
  const { provider, config, env, home } = request;
  const host = paneHost(wanted);
  if (request.standsIn && !findPlace(host, config, env)) {
    request.warn(`${wanted} is not installed, so the mock runs headless.`);
    return "headless";
  }
  if (host.integrates)
    await requireIntegrations(host, await openDriver(home, installedPlace(host, config, env), env), provider);
  else if (provider.pane) installedPlace(host, config, env);
  else {
    throw new OrcrError("unsupported", `${provider.name} can't run on ${wanted}.`, {
      hint: "Use --host headless.",
      details: { provider: provider.name, host: wanted },
    });
  }
  return wanted;
}

/** Installing a host must not break a script, so one that is not ready for the provider only costs a warning. */
async function chooseAutomatically({ provider, config, env, home, suits, warn }: HostRequest): Promise<HostName> {
  const name = automaticHost(config, env);
  if (name === "headless" || (provider.pane && !suits(name))) return "headless";
  const host = paneHost(name);
  try {
    const driver = await openDriver(home, installedPlace(host, config, env), env);
    await Promise.all([requireIntegrations(host, driver, provider), requireVersion(host, driver)]);
    return name;
  } catch (thrown) {
    if (!(thrown instanceof OrcrError)) throw thrown;
    warn(`${provider.name} runs headless. ${thrown.message} ${thrown.failure.hint ?? ""}`.trim());
    return "headless";
  }
}

/** The host that `auto` picks, if that is ready for the provider and the request. */
export function automaticHost(config: Config, env: Environment): HostName {
  return PANE_HOSTS.find((host) => host.automatic && findPlace(host, config, env))?.name ?? "headless";
}

async function requireVersion(host: PaneHost, driver: PaneDriver): Promise<void> {
  const { version } = await driver.describe();
  if (!isTooOld(host, version)) return;
  throw new OrcrError("protocol_mismatch", `${host.name} ${version} is too old.`, { hint: host.installHint });
}

/** A version that is no number, such as `next-3.6`, sorts last. */
export function isTooOld({ oldestVersion }: PaneHost, version: string | null): boolean {
  return version !== null && version.localeCompare(oldestVersion, "en", { numeric: true }) < 0;
}

async function requireIntegrations(host: PaneHost, driver: PaneDriver, provider: Provider): Promise<void> {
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
  const [program] = findProgram([host.name], env) ?? [];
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

export function hostSocket(name: HostName, config: Config, home: Home): string | null {
  const host = PANE_HOSTS.find((one) => one.name === name);
  return host?.socket?.({ stateDir: home.path("hosts"), session: host.session(config) }) ?? null;
}
