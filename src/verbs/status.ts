import { hostAdvice, installAdvice, loginAdvice } from "../agents/status/advice.js";
import { type Survey, surveyHost } from "../agents/status/survey.js";
import { type Failure, failure } from "../contract/errors.js";
import { statusResult } from "../contract/status.js";
import { AGENT_STATUSES } from "../contract/vocabulary.js";
import { PANE_HOSTS } from "../hosts/registry.js";
import { orcrVersion } from "../os/programs.js";
import { isoTime } from "../os/time.js";
import type { Provider } from "../providers/provider.js";
import { findCommand, offeredProviders } from "../providers/registry.js";
import { automaticHost, isUsable } from "../sessions/hosts.js";
import { STORE_VERSION } from "../store/migrate.js";
import { toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Show the state of this ORCR_HOME and its hosts, and what is missing.",
  details: "Without `--check` it is `ok` whatever it finds. `result.advice` has each problem with its fix.",
  examples: [
    ["Check a new machine", "orcr status | jq .result.advice"],
    ["Check a host after upgrading it", "orcr status --check"],
  ],
  input: {
    check: toggle.describe(
      "Fail if a host doesn't answer, or its API differs from what orcr relies on. Also check each provider's login.",
    ),
  },
  results: [statusResult],
  errors: ["host_unavailable", "protocol_mismatch"],
  async run({ check = false }, context) {
    const call = await context.connect();
    const { runtime, caller, env } = call;
    const { store, home, config, sandboxed } = runtime;
    const offered = offeredProviders(config, env);
    const installed = offered.filter((provider) => findCommand(provider, config, env));
    const counts = new Map(store.agents.countByStatus().map(({ status, count }) => [status, count]));
    const defaultHost = config.host === "auto" ? automaticHost(config, env) : config.host;
    // Asking about a login is slow, so unasked it is done only for a newcomer, of the provider that they would get.
    const usual = installed.filter(({ name }) => name === (config.default_provider ?? installed[0]?.name));
    const [surveys, logins] = await Promise.all([
      Promise.all(PANE_HOSTS.map((host) => surveyHost(call, host, { check }))),
      loginAdvice(call, check ? installed : counts.size === 0 ? usual : [], { refresh: check }),
    ]);
    for (const { host, report } of check ? surveys : []) {
      if (!host.contract || report.drift || report.error) continue;
      call.warn(`${host.name} was not checked: ${report.installed ? "this is a sandbox" : "it is not installed"}.`);
    }
    return {
      result: {
        version: orcrVersion(),
        home: home.root,
        store: { path: home.store, version: STORE_VERSION },
        caller: { id: caller.node?.id ?? null, path: caller.address, scope: caller.scope, sandboxed },
        counts: Object.fromEntries(AGENT_STATUSES.map((status) => [status, counts.get(status) ?? 0])),
        slots: { used: store.turns.slotsInUse(), max: config.max_live },
        next_deadline: isoTime(store.schedule.nextDeadline()),
        providers: Object.fromEntries(offered.map((provider) => [provider.name, installed.includes(provider)])),
        default_host: defaultHost,
        hosts: Object.fromEntries(surveys.map(({ host, report }) => [host.name, report])),
        integrations: Object.fromEntries(offered.map((provider) => [provider.name, layersOf(provider, surveys)])),
        advice: [
          ...installAdvice(call),
          ...logins,
          ...surveys.flatMap((one) => hostAdvice(one, installed, { isDefault: one.host.name === defaultHost })),
        ],
      },
      error: check
        ? surveys.map((one) => faultOf(one, { isDefault: one.host.name === defaultHost })).find(Boolean)
        : null,
    };
  },
});

function layersOf({ name, pane }: Provider, surveys: Survey[]): Record<string, boolean | null> {
  const hosts = surveys
    .filter(({ host }) => host.integrates)
    .map(({ host, report, integrations }) => {
      const unknown = report.installed ? null : false;
      return [host.name, integrations ? isUsable(integrations[name]?.state) : unknown];
    });
  return { orcr: pane !== undefined, ...Object.fromEntries(hosts) };
}

function faultOf({ host, report }: Survey, { isDefault }: { isDefault: boolean }): Failure | null {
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
