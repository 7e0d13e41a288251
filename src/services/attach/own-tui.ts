import { OrcrError } from "../../contract/errors.js";
import { isGoodEnd } from "../../contract/vocabulary.js";
import { reopenAgent } from "../../core/requests/reopen.js";
import { answerCommand } from "../../core/transaction/failures.js";
import type { Tx } from "../../core/transaction/tx.js";
import { PLAIN_TURN } from "../../core/turns/open.js";
import { condemnPane } from "../../core/turns/placement.js";
import { rest } from "../../core/turns/settle.js";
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
import { environmentToPass } from "../runtime/caller-environment.js";
import { transition } from "../runtime/dispatch.js";
import { processesGone } from "../waits/processes-gone.js";
import { Hold, type Parting } from "./attachment.js";

export interface OpenOptions {
  takeover: boolean;
  /** Whether the person accepts the half-done work of an agent that ended badly. */
  recover: boolean;
}

/** Opens the provider's TUI on the agent's session, in this terminal. No turn starts until it has exited. */
export async function openOwnTui(call: Call, target: AgentRow, { takeover, recover }: OpenOptions): Promise<Parting> {
  const { runtime, env } = call;
  const provider = getProvider(target.provider, runtime.config);
  const tui = await tuiOf(provider);
  await using hold = new Hold(call, target);
  const agent = transition(runtime, (tx) => {
    const agent = tx.store.agents.get(target.id);
    requireAtRest(tx, agent, recover);
    hold.take(tx, { exclusive: true, takeover });
    if (agent.ended_at !== null) revive(tx, call, agent);
    const husk = tx.store.panes.of(agent.id);
    if (husk) condemnPane(tx, husk);
    return agent;
  });
  // Two processes on one session would each write a history of their own.
  await Promise.all([hold.displaceOthers(), processesGone(runtime, [agent.id])]);
  const launch = await prepareLaunch(runtime, agent, { options: PLAIN_TURN }, hold.id);
  requireLaunchPaths(provider, launch);
  const command = await tui.command(launch, tuiSetupOf(new PaneFolder(runtime.home, hold.id), null));
  using _channel = serveChannel(launch);
  const isOfTerminal = (name: string): boolean => TERMINAL_VARIABLES.includes(name);
  const parting = await hold.show({
    argv: command.argv,
    cwd: launch.cwd,
    env: { ...filterEnvironment(command.env, (name) => !isOfTerminal(name)), ...filterEnvironment(env, isOfTerminal) },
  });
  if (typeof parting === "string" || parting === 0) return parting;
  throw new OrcrError("agent_failed", `${provider.name} exited with code ${parting}; it may have said why above.`, {
    hint: `No turn was affected. \`orcr agent logs /${agent.path}\` shows whether its session can still be read.`,
    details: { exit_code: parting },
  });
}

function requireAtRest({ store }: Tx, agent: AgentRow, recover: boolean): void {
  const { path, status, exit_reason } = agent;
  const refusal = (problem: string, hint: string): OrcrError =>
    new OrcrError("invalid_state", `${path} ${problem}.`, { hint, details: { status, exit_reason } });
  const turn = store.turns.openOf(agent.id);
  // A turn that is queued behind a person waits for whoever takes over from them too.
  if (turn && !store.attachments.anyExclusive(agent.id)) {
    const patience = turn.blocked ? answerCommand(agent, turn.blocked) : `orcr agent logs /${path} --follow`;
    throw refusal(
      `is ${status}, with no pane to look at`,
      `Run \`${patience}\`, or end the turn with \`orcr agent interrupt /${path}\` and attach then.`,
    );
  }
  if (agent.session_id === null) throw refusal("has no session to open", "Start a new agent with `orcr agent run`.");
  if (!recover && agent.ended_at !== null && !isGoodEnd(exit_reason)) {
    throw refusal(
      `ended badly (${exit_reason ?? status})`,
      `To go on from its half-done work: orcr agent attach /${path} --recover`,
    );
  }
}

function revive(tx: Tx, call: Call, agent: AgentRow): void {
  reopenAgent(tx, agent, { environment: environmentToPass(call, {}), recover: true });
  rest(tx, agent);
}
