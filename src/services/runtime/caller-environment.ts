import { requireCallerLive } from "../../core/rights/lineage.js";
import { confined, requireUnconfined } from "../../core/rights/rights.js";
import { loadEnvironment, type SavedEnvironment } from "../../core/secrets/environment.js";
import { withCollector } from "../../core/tracing/spans.js";
import type { Environment } from "../../os/environment.js";
import { withoutCallerMarks } from "../../sessions/environment.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "./call.js";
import type { Runtime } from "./runtime.js";
import { refuseInSandbox } from "./runtime.js";

/** A confined caller hands on the environment that it was given, not one that its shell may have changed. */
export function environmentToPass(call: Call, explicit: Record<string, string>): SavedEnvironment {
  const { caller, env, runtime } = call;
  if (Object.keys(explicit).length > 0) requireUnconfined(caller, "set variables");
  const agent = confined(caller);
  const inherited = agent ? givenEnvironment(runtime, agent) : withoutCallerMarks(env);
  return { inherited: withCollector(call, inherited, explicit), explicit };
}

/** An agent's end deletes the file before it commits, so only under the write lock is it known why one is missing. */
function givenEnvironment(runtime: Runtime, agent: AgentRow): Environment {
  refuseInSandbox(runtime);
  return runtime.store.db.write(() => {
    requireCallerLive(runtime, agent);
    return loadEnvironment(runtime.home, agent.id);
  });
}
