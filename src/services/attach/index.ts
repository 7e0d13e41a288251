import { requireUnconfined } from "../../core/rights/rights.js";
import { runInForeground } from "../../os/foreground.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import type { Sighting } from "../views/unmanaged.js";
import { until } from "../waits/until.js";
import { type OpenOptions, openOwnTui } from "./own-tui.js";
import { livePaneOf, viewerFailed, viewPane } from "./pane.js";

/** Gives this terminal to the agent. Resolves to why the person was put out, or null if they left by themselves. */
export async function attach(call: Call, agent: AgentRow | Sighting, options: OpenOptions): Promise<string | null> {
  // A TUI runs whatever shell command is typed to it.
  requireUnconfined(call.caller, "attach to an agent");
  refuseInSandbox(call.runtime);
  if ("view" in agent) {
    const code = await runInForeground(await agent.attachCommand(options), call.signal);
    call.signal.throwIfAborted();
    if (code !== 0) throw viewerFailed(agent.view, code);
    return null;
  }
  if (agent.host !== "headless") await paneOrRest(call, agent);
  const pane = livePaneOf(call.runtime, agent.id);
  const end = await (pane ? viewPane(call, agent, pane, options) : openOwnTui(call, agent, options));
  if (end === "displaced") return `Someone else has taken over ${agent.path}.`;
  return end === "ended" ? `${agent.path} has ended.` : null;
}

/** An agent that has just been started, or is queued, is about to have a pane. */
async function paneOrRest({ runtime, signal, progress }: Call, { id, path }: AgentRow): Promise<void> {
  const { agents, attachments } = runtime.store;
  const isSettled = (): boolean => {
    const { status } = agents.get(id);
    const taken = attachments.anyExclusive(id);
    if (taken || !["queued", "starting"].includes(status) || livePaneOf(runtime, id)) return true;
    progress?.(`Waiting for the pane of ${path}, which is ${status}.`);
    return false;
  };
  await until(runtime, isSettled, { waitMs: null, signal });
  progress?.("");
  signal.throwIfAborted();
}
