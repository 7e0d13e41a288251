import type { Config } from "../config/defaults.js";
import { OrcrError } from "../contract/errors.js";
import type { HostName } from "../contract/vocabulary.js";
import type { Environment } from "../os/environment.js";
import type { Home } from "../os/home.js";
import type { Provider, Support } from "../providers/provider.js";
import type { AgentSettings } from "../store/agents.js";

export interface HostRequest {
  provider: Provider;
  settings: AgentSettings;
  config: Config;
  env: Environment;
  home: Home;
}

/** What the provider can do on that host, or null if it can't run there. */
export function supportOn(provider: Provider, host: HostName): Support | null {
  return host === "headless" ? provider.headless : null;
}

export async function chooseHost(wanted: HostName | "auto", { provider }: HostRequest): Promise<HostName> {
  const host = wanted === "auto" ? "headless" : wanted;
  if (supportOn(provider, host)) return host;
  throw new OrcrError("unsupported", `${provider.name} can't run on ${host}.`, { hint: "Use --host headless." });
}
