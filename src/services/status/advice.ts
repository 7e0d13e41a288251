import { type Failure, failure } from "../../contract/errors.js";
import type { Advice } from "../../contract/status.js";
import { findCommand, offeredProviders } from "../../providers/registry.js";
import type { Provider } from "../../providers/shared/provider.js";
import type { Call } from "../runtime/call.js";
import { sandboxProblem } from "../start/confinement.js";
import type { Survey } from "./survey.js";

/** A provider that isn't installed is a problem only if it is the default, or if none is. */
export function installAdvice({ runtime: { config }, env }: Call): Advice[] {
  const offered = offeredProviders(config, env);
  const missing = offered.filter((provider) => !findCommand(provider, config, env));
  const wanted = config.default_provider;
  if (wanted !== undefined && !offered.some(({ name }) => name === wanted)) {
    const problem = `default_provider is ${wanted}, and there is no such provider.`;
    return [{ problem, fix: "Run `orcr config unset default_provider`." }];
  }
  return missing
    .filter(({ name }) => missing.length === offered.length || name === wanted)
    .map(({ name, installHint }) => ({ problem: `${name} is not installed.`, fix: installHint }));
}

/** Starts each CLI, which takes up to seconds. */
export async function loginAdvice(call: Call, providers: Provider[], refresh: boolean): Promise<Advice[]> {
  if (providers.length === 0) return [];
  const { manifestOf } = await import("./manifests.js");
  const manifests = await Promise.all(providers.map((provider) => manifestOf(call, provider, refresh)));
  return providers
    .filter((_, at) => manifests[at]?.logged_in === false)
    .map(({ name, loginHint }) => ({ problem: `${name} is not logged in.`, fix: loginHint }));
}

/** A provider without a sandbox is a problem only if agents would need one unasked. */
export function sandboxOf(call: Call, provider: Provider): { name: string; works: boolean; advice: Advice[] } {
  const { config, home } = call.runtime;
  const command = findCommand(provider, config, call.env) ?? [];
  const lack = provider.whyNoSandbox({ command, env: call.env, cwd: home.root });
  const problem = lack && sandboxProblem(provider, config.permissions, lack);
  return { name: provider.name, works: lack === null, advice: problem ? [{ problem, fix: lack.hint }] : [] };
}

/** What a host lacks matters only if agents go there unasked. `providers` are the installed ones. */
export function hostAdvice(survey: Survey, providers: Provider[]): Advice[] {
  const { host, isDefault, report } = survey;
  const advice = isDefault ? integrationAdvice(survey, providers) : [];
  if (isDefault && !report.installed) {
    advice.push({ problem: `${host.name} is the host in config, but is not installed.`, fix: host.installHint });
  }
  if (isDefault && report.version !== null && isOlder(report.version, host.oldestVersion)) {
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

function integrationAdvice({ host, integrations }: Survey, providers: Provider[]): Advice[] {
  return providers.flatMap(({ name, pane }) => {
    const own = integrations?.[name];
    if (!pane || !own?.fix) return [];
    return { problem: `${host.name}'s integration with ${name} is ${own.state}.`, fix: `Run \`${own.fix}\`.` };
  });
}

/** A version that is no number, such as `next-3.6`, sorts last. */
function isOlder(version: string, other: string): boolean {
  return version.localeCompare(other, "en", { numeric: true }) < 0;
}

/** Why `status --check` fails on this host, if it does. */
export function faultOf({ host, isDefault, report }: Survey): Failure | null {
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
export function omissionOf({ host, report }: Survey): string | null {
  if (!host.contract || report.drift || report.error) return null;
  return `${host.name} was not checked: ${report.installed ? "this is a sandbox" : "it is not installed"}.`;
}
