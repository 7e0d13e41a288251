import { readFileSync } from "node:fs";
import { collectorIn, otlpSetting, telemetryVariables } from "../../config/collector.js";
import { scriptVariables } from "../../contract/variables.js";
import type { Reopening } from "../../core/requests/reopen.js";
import { nearestAgent, requireCallerLive } from "../../core/rights/lineage.js";
import { confined, refuseUnderScript, requireMayGrant, requireUnconfined } from "../../core/rights/rights.js";
import {
  findEnvironment,
  loadEnvironment,
  type SavedEnvironment,
  savedVariables,
} from "../../core/secrets/environment.js";
import { type AddedServers, addedServers, recipesOf } from "../../core/secrets/mcp-servers.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { isSpecialFile, realPathOf } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { decodeText } from "../../os/text.js";
import { withoutCallerMarks } from "../../sessions/environment.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import type { Call } from "./call.js";
import type { Runtime } from "./runtime.js";
import { refuseInSandbox } from "./runtime.js";

/** What a hook gets of the root caller's. PATH is not among them, since it may lead into an agent's folder. */
const ACCOUNT_VARIABLES = ["HOME", "USER", "LOGNAME", "LANG", "TZ"];

/** A confined caller hands on the environment that it was given, not one that its shell may have changed. */
export function environmentToPass(call: Call, explicit: Record<string, string>): SavedEnvironment {
  const { caller, env, runtime, scriptFault } = call;
  if (scriptFault) throw scriptFault;
  if (Object.keys(explicit).length > 0) requireUnconfined(caller, "set variables");
  const agent = confined(caller);
  const own = agent ? givenEnvironment(runtime, agent) : withoutCallerMarks(env);
  const inherited = { ...own, ...scriptVariables(caller.mockScript) };
  const account = caller.node
    ? findEnvironment(runtime.store, caller.node.id)?.account
    : filterEnvironment(env, (name) => ACCOUNT_VARIABLES.includes(name));
  return { inherited: withCollector(call, inherited, explicit), explicit, account };
}

/**
 * The caller's environment, with the collector that its own turn reports to unless it names another: a provider may
 * hide those variables from its tools. Warns of settings that can't work, since no one hears from an exporter.
 */
function withCollector({ runtime, caller, warn }: Call, env: Environment, explicit: Environment): Environment {
  const giver = otlpSetting({ ...env, ...explicit }, "ENDPOINT") ? null : caller.node;
  const whole = giver ? { ...telemetryVariables(savedVariables(runtime.store, giver.id)), ...env } : env;
  const collector = collectorIn({ ...whole, ...explicit });
  if (collector && "problem" in collector) warn(`No spans will be exported: ${collector.problem}.`);
  return whole;
}

function givenEnvironment(runtime: Runtime, agent: AgentRow): Environment {
  refuseInSandbox(runtime);
  try {
    return loadEnvironment(runtime.store, agent.id);
  } catch (thrown) {
    // The file is deleted when its agent ends, which is the better reason to give.
    requireCallerLive(runtime, agent);
    throw thrown;
  }
}

/** What an agent gets from this caller, should it need to be reopened. */
export function reopeningOf(call: Call, agent: AgentRow, env: Environment = {}): Omit<Reopening, "recover"> {
  if (!agent.settings.mock_script)
    refuseUnderScript(call.caller, `go on with ${agent.path}, which was started without it`);
  const { caller, runtime } = call;
  const passed = environmentToPass(call, env);
  // A hook has almost no variables, so it must not take a live agent's keys and PATH away.
  const kept = !caller.node && caller.hookDepth > 0 ? findEnvironment(runtime.store, agent.id) : null;
  const environment = kept ? { ...passed, inherited: kept.inherited, account: kept.account } : passed;
  return { environment, mcpConfigs: readMcpConfigs(runtime.store, agent.id) };
}

/** Those that every agent which this caller starts will have. */
export function inheritedMcpServers({ runtime: { store }, caller, env }: Call): AddedServers {
  const agent = nearestAgent(store, caller.node);
  return agent ? addedServers(store, agent, { env, configs: readMcpConfigs(store, agent.id) }) : {};
}

/** The files that the agent's MCP servers were read from, by path. They may still hold secrets that it needs again. */
export function readMcpConfigs(store: StoreReader, agentId: string): Record<string, string> {
  const recipes = Object.values(recipesOf(store, agentId) ?? {}).filter(({ literals }) => literals.length > 0);
  const paths = recipes.flatMap(({ file, envFile }) => [file ?? [], envFile ?? []].flat());
  // A file that is gone, or that was a pipe, counts as empty.
  const read = (path: string): string =>
    (!isSpecialFile(path) && ignoreErrors(() => decodeText(readFileSync(path)))) || "";
  return Object.fromEntries(paths.map((path) => [path, read(path)]));
}

/** `requireMayGrant` for an agent that exists, whose cwd may since have been replaced by a link. */
export function requireMayDirect({ runtime, caller }: Call, settings: AgentSettings): void {
  if (!settings.mock_script) refuseUnderScript(caller, "direct an agent that was started without it");
  if (confined(caller)) requireMayGrant(runtime.store, caller, { ...settings, cwd: realPathOf(settings.cwd) });
}
