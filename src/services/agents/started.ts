import type { ManagedAgent } from "../../contract/agent.js";
import { currentAgentView } from "../../core/views/agents.js";
import { hostSocket } from "../../sessions/hosts.js";
import type { Runtime } from "../runtime/runtime.js";

/** A new agent, and where to find its pane. */
export function startedView(runtime: Runtime, id: string): { agent: ManagedAgent; tmux_socket: string | null } {
  const agent = currentAgentView(runtime, id);
  return { agent, tmux_socket: hostSocket(agent.host, runtime.config, runtime.home) };
}
