import type { Report } from "../../contract/envelope.js";
import type { Status } from "../../contract/status.js";
import { AGENT_STATUSES } from "../../contract/vocabulary.js";
import { PANE_HOSTS } from "../../hosts/registry.js";
import { orcrVersion } from "../../os/programs.js";
import { isoTime } from "../../os/time.js";
import { findCommand, offeredProviders } from "../../providers/registry.js";
import { automaticHost } from "../../sessions/hosts.js";
import { STORE_VERSION } from "../../store/migrate.js";
import type { Call } from "../runtime/call.js";
import { faultOf, hostAdvice, installAdvice, loginAdvice, omissionOf, sandboxOf } from "./advice.js";
import { layersOf, surveyHost } from "./survey.js";

/** The state of the home and its hosts. Only with `check` can there be an error. */
export async function reportStatus(call: Call, { check = false }: { check?: boolean }): Promise<Report<Status>> {
  const { runtime, caller, env } = call;
  const { store, home, config, sandboxed } = runtime;
  const offered = offeredProviders(config, env);
  const installed = offered.filter((provider) => findCommand(provider, config, env));
  const counts = new Map(store.agents.countByStatus().map(({ status, count }) => [status, count]));
  const defaultHost = config.host === "auto" ? automaticHost(config, env) : config.host;
  // Checking a login is slow. Without --check it is done only on an empty store, and for the default provider.
  const usual = installed.filter(({ name }) => name === (config.default_provider ?? installed[0]?.name));
  const [surveys, logins] = await Promise.all([
    Promise.all(PANE_HOSTS.map((host) => surveyHost(call, host, { check, isDefault: host.name === defaultHost }))),
    loginAdvice(call, check ? installed : counts.size === 0 ? usual : [], check),
  ]);
  const sandboxes = installed.map((provider) => sandboxOf(call, provider));
  const checked = check ? surveys : [];
  for (const omission of checked.map(omissionOf)) if (omission) call.warn(omission);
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
      default_host: defaultHost,
      hosts: Object.fromEntries(surveys.map(({ host, report }) => [host.name, report])),
      integrations: Object.fromEntries(offered.map((provider) => [provider.name, layersOf(provider, surveys)])),
      advice: [
        ...installAdvice(call),
        ...logins,
        ...sandboxes.flatMap(({ name, advice }) => (name === usual[0]?.name ? advice : [])),
        ...surveys.flatMap((survey) => hostAdvice(survey, installed)),
      ],
    },
    error: checked.map(faultOf).find(Boolean) ?? null,
  };
}
