import { OrcrError } from "../../contract/errors.js";
import type { HostName } from "../../contract/vocabulary.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { PLAIN_TURN } from "../../core/turns/open.js";
import { filterEnvironment } from "../../os/environment.js";
import { runInForeground } from "../../os/processes/foreground.js";
import { getProvider, requireLaunchPaths } from "../../providers/registry.js";
import { tuiOf } from "../../sessions/hosts.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { TERMINAL_VARIABLES, tuiSetupOf } from "../../sessions/pane/scripts.js";
import type { AgentRow } from "../../store/agents.js";
import type { PaneRow } from "../../store/panes.js";
import { serveChannel } from "../bounds/channel.js";
import { livePaneOf, reachPane } from "../panes/host.js";
import type { Call } from "../runtime/call.js";
import { reopeningOf } from "../runtime/caller.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { prepareLaunch } from "../start/launch.js";
import type { Unmanaged } from "../targets/unmanaged.js";
import { processesGone } from "../waits/processes-gone.js";
import { until } from "../waits/until.js";
import { type AttachEnd, Attachment } from "./attachment.js";

interface OpenOptions {
  takeover: boolean;
  /** Whether the person accepts the half-done work of an agent that ended badly. */
  recover: boolean;
}

/** Gives this terminal to the agent. Resolves to why the person was detached, or null if they left by themselves. */
export async function attach(call: Call, agent: AgentRow | Unmanaged, options: OpenOptions): Promise<string | null> {
  // A TUI runs whatever shell command is typed to it.
  requireUnconfined(call.caller, "attach to an agent");
  refuseInSandbox(call.runtime);
  if ("view" in agent) {
    const code = await runInForeground(await agent.attachCommand(options), call.signal);
    call.signal.throwIfAborted();
    if (code !== 0) throw viewerFailed(agent.view, code);
    return null;
  }
  if (agent.host !== "headless") await awaitPane(call, agent);
  const pane = livePaneOf(call.runtime, agent.id);
  const end = await (pane ? viewPane(call, agent, pane, options) : openOwnTui(call, agent, options));
  if (end === "displaced") return `Someone else has taken over ${agent.path}.`;
  return end === "ended" ? `${agent.path} has ended.` : null;
}

/** Waits while the agent is queued or starting, since it is about to have a pane. */
async function awaitPane({ runtime, signal, progress }: Call, { id, path }: AgentRow): Promise<void> {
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

async function viewPane(call: Call, agent: AgentRow, row: PaneRow, { takeover }: OpenOptions): Promise<AttachEnd> {
  const { runtime } = call;
  const { driver, pane } = await reachPane(call, row);
  const command = await driver.attachCommand(pane, { takeover });
  await using attachment = new Attachment(call, agent);
  attachment.begin(takeover, null);
  await attachment.displaceOthers();
  const end = await attachment.show(command);
  // A viewer may exit with an error just because its pane has closed.
  if (typeof end === "number" && end !== 0 && livePaneOf(runtime, agent.id)?.id === row.id) {
    throw viewerFailed(agent, end);
  }
  return end;
}

function viewerFailed({ path, host }: { path: string; host: HostName }, code: number): OrcrError {
  return new OrcrError("host_unavailable", `${host}'s viewer exited with code ${code}; it may have said why above.`, {
    hint: `If someone else is looking at the pane, run \`orcr agent attach /${path} --takeover\`.`,
    details: { exit_code: code },
  });
}

/** Opens the provider's TUI on the agent's session, in this terminal. No turn starts until it has exited. */
async function openOwnTui(call: Call, target: AgentRow, { takeover, recover }: OpenOptions): Promise<AttachEnd> {
  const { runtime, env } = call;
  const provider = getProvider(target.provider, runtime.config);
  const tui = await tuiOf(provider);
  await using attachment = new Attachment(call, target);
  const agent = attachment.begin(takeover, { ...reopeningOf(call, target), recover });
  // Two processes on one session would each write a history of their own.
  await Promise.all([attachment.displaceOthers(), processesGone(runtime, [agent.id])]);
  const launch = await prepareLaunch(runtime, agent, { options: PLAIN_TURN }, attachment.id);
  requireLaunchPaths(provider, launch);
  const command = await tui.command(launch, tuiSetupOf(new PaneFolder(runtime.home, attachment.id), null));
  using _channel = serveChannel(launch);
  const isOfTerminal = (name: string): boolean => TERMINAL_VARIABLES.includes(name);
  const end = await attachment.show({
    argv: command.argv,
    cwd: launch.cwd,
    env: { ...filterEnvironment(command.env, (name) => !isOfTerminal(name)), ...filterEnvironment(env, isOfTerminal) },
  });
  if (typeof end === "string" || end === 0) return end;
  throw new OrcrError("agent_failed", `${provider.name} exited with code ${end}; it may have said why above.`, {
    hint: `No turn was affected. \`orcr agent logs /${agent.path}\` shows whether its session can still be read.`,
    details: { exit_code: end },
  });
}
