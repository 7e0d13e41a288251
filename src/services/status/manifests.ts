import { statSync } from "node:fs";
import { z } from "zod/v3";
import { type Manifest, manifestSchema } from "../../contract/manifest.js";
import { CAPABILITIES, type Capability, HOSTS } from "../../contract/vocabulary.js";
import { accountOf, limitsInForce } from "../../core/outages/quotas.js";
import { providerEnvironment } from "../../core/secrets/provider-variables.js";
import { remembered } from "../../os/cache/remembered.js";
import { filterEnvironment } from "../../os/environment.js";
import { sha256 } from "../../os/hash.js";
import { isoTime } from "../../os/time.js";
import { actingFor, actingProviders, chooseProvider, findCommand } from "../../providers/registry.js";
import type { Installation, Probe, Provider, Support } from "../../providers/shared/provider.js";
import { runStandalone } from "../../providers/shared/standalone.js";
import { withoutCallerMarks } from "../../sessions/environment.js";
import { supportOn } from "../../sessions/hosts.js";
import type { QuotaRow } from "../../store/quotas.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";

const UNKNOWN: Probe = { version: null, loggedIn: null, models: null, efforts: null };

const { shape } = manifestSchema.schema;
const lasting = z
  .object({ version: shape.version, loggedIn: shape.logged_in, models: shape.models, efforts: shape.efforts })
  .refine(({ version, loggedIn }) => version !== null && loggedIn !== false);

export function listManifests(
  call: Call,
  { name, refresh = false }: { name?: string; refresh?: boolean },
): Promise<Manifest[]> {
  const { config } = call.runtime;
  const chosen =
    name === undefined
      ? actingProviders(config, call.env)
      : [actingFor(chooseProvider(name, config, call.env), call.caller.mockScript)];
  return Promise.all(chosen.map((provider) => manifestOf(call, provider, refresh)));
}

export async function manifestOf(call: Call, provider: Provider, refresh: boolean): Promise<Manifest> {
  const { config, store, sandboxed } = call.runtime;
  // A sandbox hides the vault.
  const env = sandboxed ? call.env : providerEnvironment(call.runtime, provider.name, withoutCallerMarks(call.env));
  const command = findCommand(provider, config, env);
  const { version, loggedIn, models, efforts } =
    command && !sandboxed ? await probe(call.runtime, provider, { command, env }, refresh) : UNKNOWN;
  const startups = store.turns.recentStartups(provider.name).sort((a, b) => a - b);
  return {
    name: provider.name,
    extends: provider.extends ?? null,
    installed: command !== null,
    command,
    install_hint: provider.installHint,
    version,
    tested_versions: provider.testedVersions,
    logged_in: loggedIn,
    quota: quotaView(store.quotas.find(accountOf(call.runtime, provider.name, env)), Date.now()),
    capabilities: Object.fromEntries(HOSTS.map((host) => [host, flagsOf(supportOn(provider, host))])),
    caveats: provider.caveats,
    models,
    efforts,
    startup: { median_ms: startups[Math.floor(startups.length / 2)] ?? null, samples: startups.length },
  };
}

function quotaView(quota: QuotaRow | null, now: number): Manifest["quota"] {
  if (!quota) return null;
  return {
    limits: limitsInForce(quota, now).map(({ model, message, met_at, resets_at }) => ({
      model,
      message,
      met_at: isoTime(met_at),
      resets_at: isoTime(resets_at),
    })),
    windows: quota.windows.filter(({ resets_at }) => resets_at === null || Date.parse(resets_at) > now),
    seen_at: isoTime(quota.seen_at),
  };
}

function flagsOf(support: Support | null): Manifest["capabilities"]["headless"] {
  if (!support) return null;
  const flags = Object.keys(CAPABILITIES).map((name) => [name, support.capabilities.includes(name as Capability)]);
  return { ...Object.fromEntries(flags), permissions: support.permissions };
}

/** Asking a CLI takes up to seconds, so its answer is kept for as long as the program and the environment are the same. */
function probe(
  runtime: Runtime,
  provider: Provider,
  { command, env }: Omit<Installation, "cwd">,
  refresh: boolean,
): Promise<Probe> {
  const stable = filterEnvironment(env, (name) => !/^(_|PWD|OLDPWD|SHLVL)$/.test(name));
  const facts = [command, statSync(command[0] ?? "").mtimeMs, Object.entries(stable).sort()];
  const key = sha256(JSON.stringify(facts));
  const file = runtime.home.path("cache", `provider-${provider.name}.json`);
  return remembered({ file, key, lasts: (answer) => lasting.safeParse(answer).success, refresh }, () =>
    runStandalone({ command, env, cwd: runtime.home.root }, provider.probe),
  );
}
