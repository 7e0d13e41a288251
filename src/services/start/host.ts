import type { HostName } from "../../contract/vocabulary.js";
import type { Subject } from "../../core/rights/support.js";
import type { Environment } from "../../os/environment.js";
import type { Provider } from "../../providers/shared/provider.js";
import { chooseHost } from "../../sessions/hosts.js";
import type { AgentSettings } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { type FirstPrompt, suits } from "./draft.js";

interface HostNeeds {
  provider: Provider;
  settings: AgentSettings;
  /** With the provider's own variables. */
  env: Environment;
  budgeted: boolean;
  first: FirstPrompt | undefined;
}

/** The host for a new agent, or for a provider that may take over from it. */
export function hostFor({ runtime, warn }: Call, wanted: HostName | "auto", needs: HostNeeds): Promise<HostName> {
  const { provider, settings, env, budgeted, first } = needs;
  const on = (host: HostName): Subject => ({ provider: provider.name, host, settings });
  return chooseHost(wanted, {
    provider,
    config: runtime.config,
    env,
    home: runtime.home,
    suits: (host) => suits(runtime, on(host), budgeted, first),
    warn,
    standsIn: Boolean(settings.mock_script),
  });
}
