import { loadUserConfig } from "../../config/load.js";
import { messageOf } from "../../contract/errors.js";
import { CALLER_VARIABLE } from "../../contract/variables.js";
import { identifyCaller } from "../../core/rights/caller.js";
import { isConfigSaved, withoutProviderVariables } from "../../core/secrets/provider-variables.js";
import type { Call, Surroundings } from "../../services/runtime/call.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { sweep } from "../../services/sweep/sweep.js";

interface Connecting {
  despiteConfig?: boolean;
  adjustCaller?(caller: Call["caller"]): Call["caller"];
}

/** Reads the config, repairs what is broken, and finds out who is calling. */
export async function connect(
  surroundings: Surroundings,
  runtime: Runtime,
  { despiteConfig, adjustCaller }: Connecting,
): Promise<Call> {
  const { env, warn, signal } = surroundings;
  try {
    // A sandbox may hide the file, and has the store's copy.
    const config = runtime.sandboxed ? null : await loadUserConfig(runtime.home);
    if (config && !isConfigSaved(runtime.store, config)) dispatch(runtime, { type: "ConfigRead", config });
  } catch (thrown) {
    if (!despiteConfig) throw thrown;
    warn(`The last good config was used. ${messageOf(thrown)}`);
  }

  await sweep(runtime);
  signal.throwIfAborted();
  const id = env[CALLER_VARIABLE] ?? env.ORCR_ID;
  const caller = identifyCaller(runtime.store, id, env.TRACEPARENT, Number(env.ORCR_HOOK_DEPTH));
  if (id && !caller.node)
    warn("ORCR_ID names no agent or run in this store, so the call was made from the root, with no parent.");
  // A sandbox hides the vault, and starts nothing that could inherit them.
  const own = runtime.sandboxed ? env : withoutProviderVariables(runtime, caller.node, env);
  const call = { ...surroundings, env: own, runtime, caller: adjustCaller?.(caller) ?? caller };
  const script = env.ORCR_MOCK_SCRIPT || caller.agent?.settings.mock_script;
  return script ? (await import("../../services/runtime/mock-script.js")).underMockScript(call, script) : call;
}
