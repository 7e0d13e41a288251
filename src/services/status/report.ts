import { readlinkSync } from "node:fs";
import type { Report } from "../../contract/envelope.js";
import { type Failure, failure } from "../../contract/errors.js";
import type { Advice, Status } from "../../contract/status.js";
import { AGENT_STATUSES } from "../../contract/vocabulary.js";
import { PANE_HOSTS } from "../../hosts/registry.js";
import { installationKey, remembered } from "../../os/cache/remembered.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { orcrVersion } from "../../os/processes/programs.js";
import { isoTime } from "../../os/time.js";
import { actingProviders, findCommand, kindOf, offeredProviders } from "../../providers/registry.js";
import type { Provider } from "../../providers/shared/provider.js";
import { automaticHost, isTooOld } from "../../sessions/hosts.js";
import { STORE_VERSION } from "../../store/migrate.js";
import type { Call } from "../runtime/call.js";
import { sandboxProblem } from "../start/confinement.js";
import { askHost, type HostFindings, layersOf } from "./hosts.js";

/** The state of the home and its hosts. Only with `check` can there be an error. */
export async function reportStatus(call: Call, { check = false }: { check?: boolean }): Promise<Report<Status>> {
  const { runtime, caller, env } = call;
  const { store, home, config, sandboxed } = runtime;
  const offered = actingProviders(config, env);
  const installed = offered.filter((provider) => findCommand(provider, config, env));
  const counts = new Map(store.agents.countByStatus().map(({ status, count }) => [status, count]));
  const defaultHost = config.host === "auto" ? automaticHost(config, env) : config.host;
  // Checking a login is slow. Without --check it is done only on an empty store, and for the default provider.
  const usual = installed.filter(({ name }) => name === (config.default_provider ?? installed[0]?.name));
  const [findings, logins, sandboxes] = await Promise.all([
    Promise.all(PANE_HOSTS.map((host) => askHost(call, host, { check, isDefault: host.name === defaultHost }))),
    loginAdvice(call, check ? installed : counts.size === 0 ? usual : [], check),
    Promise.all(installed.map((provider) => sandboxOf(call, provider, check))),
  ]);
  const checked = check ? findings : [];
  for (const omission of checked.map(uncheckedWarning)) if (omission) call.warn(omission);
  return {
    result: {
      version: orcrVersion(),
      home: home.root,
      store: { path: home.store, version: STORE_VERSION },
      caller: { id: caller.node?.id ?? null, path: caller.address, scope: caller.scope, sandboxed },
      counts: Object.fromEntries(AGENT_STATUSES.map((status) => [status, counts.get(status) ?? 0])),
      slots: { used: store.turns.slotsInUse(), max: config.max_live },
      next_deadline: isoTime(store.schedule.nextDeadline(Date.now())),
      providers: Object.fromEntries(offered.map((provider) => [provider.name, installed.includes(provider)])),
      default_permissions: config.permissions,
      sandboxes: Object.fromEntries(sandboxes.map(({ name, works }) => [name, works])),
      default_host: config.host === "auto" && !isReady(findings, usual[0]) ? "headless" : defaultHost,
      hosts: Object.fromEntries(findings.map(({ host, report }) => [host.name, report])),
      integrations: Object.fromEntries(offered.map((provider) => [provider.name, layersOf(provider, findings)])),
      advice: [
        ...(caller.mockScript ? [] : installAdvice(call)),
        ...logins,
        ...sandboxes.flatMap(({ name, advice }) => (name === usual[0]?.name ? advice : [])),
        ...findings.flatMap((found) => hostAdvice(found, installed)),
      ],
      self_test: null,
    },
    error: checked.map(checkFailure).find(Boolean) ?? null,
  };
}

/** Whether `chooseHost` would give the default provider a pane under `auto`, by the answers that the host has given. */
function isReady(findings: HostFindings[], provider: Provider | undefined): boolean {
  const found = findings.find(({ isDefault }) => isDefault);
  if (!found || found.report.error || isTooOld(found.host, found.report.version)) return false;
  return !provider || !Object.values(layersOf(provider, [found])).includes(false);
}

/** A provider that isn't installed is a problem only if it is the default, or if none is. */
function installAdvice({ runtime: { config }, env }: Call): Advice[] {
  const offered = offeredProviders(config, env);
  const missing = offered.filter((provider) => !findCommand(provider, config, env));
  const wanted = config.default_provider;
  if (wanted !== undefined && !offered.some(({ name }) => name === wanted)) {
    const problem = `default_provider is ${wanted}, and there is no such provider.`;
    return [{ problem, fix: "Run `orcr config unset default_provider`." }];
  }
  if (wanted === undefined && missing.length === offered.length) {
    const names = offered.map(({ name }) => name).join(", ");
    const fix = `Any one of these is enough: ${names}. \`orcr providers\` has an install_hint for each. ${offered[0]?.installHint}`;
    return [{ problem: "No agent CLI is installed.", fix }];
  }
  return missing
    .filter(({ name }) => name === wanted)
    .map(({ name, installHint }) => ({ problem: `${name} is not installed.`, fix: installHint }));
}

/** Starts each CLI, which takes up to seconds. */
async function loginAdvice(call: Call, providers: Provider[], refresh: boolean): Promise<Advice[]> {
  if (providers.length === 0) return [];
  const { manifestOf } = await import("./manifests.js");
  const manifests = await Promise.all(providers.map((provider) => manifestOf(call, provider, refresh)));
  return providers
    .filter((_, at) => manifests[at]?.logged_in === false)
    .map(({ name, loginHint }) => ({ problem: `${name} is not logged in.`, fix: loginHint }));
}

/** A provider without a sandbox is a problem only if the default permissions need one. */
async function sandboxOf(
  { runtime, env }: Call,
  provider: Provider,
  refresh: boolean,
): Promise<{ name: string; works: boolean; advice: Advice[] }> {
  const { config, home } = runtime;
  const command = findCommand(provider, config, env) ?? [];
  const file = home.path("cache", `sandbox-${provider.name}.json`);
  // A container may share this home, and forbid what its host allows.
  const key = installationKey(command[0] ?? "", env) + ignoreErrors(() => readlinkSync("/proc/self/ns/mnt"));
  const lack = await remembered({ file, key, lasts: (answer) => answer === null, refresh }, () =>
    provider.whyNoSandbox({ command, env, cwd: home.root }),
  );
  const problem = lack && sandboxProblem(provider, config.permissions, lack);
  return { name: provider.name, works: lack === null, advice: problem ? [{ problem, fix: lack.hint }] : [] };
}

/** What a host lacks matters only if it is the default. `providers` are the installed ones. */
function hostAdvice(found: HostFindings, providers: Provider[]): Advice[] {
  const { host, isDefault, report } = found;
  const advice = isDefault ? integrationAdvice(found, providers) : [];
  if (isDefault && !report.installed) {
    advice.push({ problem: `${host.name} is the host in config, but is not installed.`, fix: host.installHint });
  }
  if (isDefault && isTooOld(host, report.version)) {
    advice.push({ problem: `${host.name} ${report.version} is too old.`, fix: host.installHint });
  }
  if (report.error) advice.push({ problem: report.error.message, fix: report.error.hint ?? host.installHint });
  if (report.orphan_panes?.length) {
    const labels = report.orphan_panes.map(({ label }) => label).join(", ");
    advice.push({
      problem: `${host.name} has panes of agents that orcr has no record of: ${labels}.`,
      fix: `orcr never touches them. Close them in the ${host.name} session ${report.session} if they are not wanted.`,
    });
  }
  return advice;
}

function integrationAdvice({ host, integrations }: HostFindings, providers: Provider[]): Advice[] {
  const kinds = new Set(providers.filter(({ pane }) => pane).map(kindOf));
  return [...kinds].flatMap((name) => {
    const own = integrations?.[name];
    if (!own?.fix) return [];
    return { problem: `${host.name}'s integration with ${name} is ${own.state}.`, fix: `Run \`${own.fix}\`.` };
  });
}

/** Why `status --check` fails on this host, if it does. */
function checkFailure({ host, isDefault, report }: HostFindings): Failure | null {
  const { installed, version, drift, error } = report;
  if (isDefault && !installed) {
    return failure("host_unavailable", `${host.name} is not installed.`, { hint: host.installHint, retryable: false });
  }
  if (error || !drift?.length) return error;
  return failure("protocol_mismatch", `${host.name} ${version} differs from what orcr relies on: ${drift.join(" ")}`, {
    hint: `Upgrade orcr or ${host.name}. Until then, run \`orcr config set host headless\`.`,
    details: { host: host.name, drift },
  });
}

/** A warning, if the host's contract was not compared and no error says why. */
function uncheckedWarning({ host, report }: HostFindings): string | null {
  if (!host.contract || report.drift || report.error) return null;
  return `${host.name} was not checked: ${report.installed ? "this is a sandbox" : "it is not installed"}.`;
}
