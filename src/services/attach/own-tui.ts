import { OrcrError } from "../../contract/errors.js";
import { PLAIN_TURN } from "../../core/turns/open.js";
import { filterEnvironment } from "../../os/environment.js";
import { getProvider } from "../../providers/registry.js";
import { tuiOf } from "../../sessions/hosts.js";
import { requireLaunchPaths } from "../../sessions/launch-paths.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { TERMINAL_VARIABLES, tuiSetupOf } from "../../sessions/pane/scripts.js";
import type { AgentRow } from "../../store/agents.js";
import { serveChannel } from "../bounds/channel.js";
import { prepareLaunch } from "../launch/launch.js";
import type { Call } from "../runtime/call.js";
import { reopeningOf } from "../runtime/caller-environment.js";
import { processesGone } from "../waits/processes-gone.js";
import { type AttachEnd, Attachment } from "./attachment.js";

export interface OpenOptions {
  takeover: boolean;
  /** Whether the person accepts the half-done work of an agent that ended badly. */
  recover: boolean;
}

/** Opens the provider's TUI on the agent's session, in this terminal. No turn starts until it has exited. */
export async function openOwnTui(call: Call, target: AgentRow, { takeover, recover }: OpenOptions): Promise<AttachEnd> {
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
