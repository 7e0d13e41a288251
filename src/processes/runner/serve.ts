import { toFailure } from "../../contract/errors.js";
import { watchTimeout } from "../../core/attempts/deadlines.js";
import { reviewPane } from "../../core/attempts/panes.js";
import type { Tx } from "../../core/transaction/tx.js";
import { closeAttempt } from "../../core/turns/attempts.js";
import { releasePlaceholders } from "../../os/placeholders.js";
import { getProvider } from "../../providers/registry.js";
import type { Launch, Session } from "../../providers/shared/session.js";
import { serveChannel } from "../../services/bounds/channel.js";
import { stopKept } from "../../services/cleanup/leftovers.js";
import { cleanUpSandboxes } from "../../services/cleanup/sandboxes.js";
import { prepareLaunch } from "../../services/launch/launch.js";
import { tendPanes } from "../../services/panes/due.js";
import { transition } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { surveyWorktree } from "../../services/worktrees/survey.js";
import { leaveWorktrees } from "../../services/worktrees/use.js";
import { requireLaunchPaths } from "../../sessions/launch-paths.js";
import type { AgentRow } from "../../store/agents.js";
import type { AttemptRow } from "../../store/attempts.js";
import { Claim } from "./claim.js";
import { Pump } from "./pump.js";

/** Serves one attempt. The outcome is written first and the provider cleared away after, so no caller waits for that. */
export async function serve(runtime: Runtime, attempt: AttemptRow): Promise<void> {
  const claim = new Claim(runtime, attempt);
  const { agent } = claim.read();
  let session: Session | undefined;
  let noteProcesses: (tx: Tx) => void;
  try {
    const launch = await prepare(claim, attempt);
    using _channel = serveChannel(launch);
    session = await open(claim, agent, launch);
    await new Pump(claim, session, launch).run();
  } catch (thrown) {
    claim.fail(toFailure(thrown));
  } finally {
    noteProcesses = await claim.processes.stop(session);
    releasePlaceholders(runtime.home, attempt.id);
  }
  await claim.payOff();
  await surveyWorktree(runtime, agent);
  transition(runtime, (tx) => {
    noteProcesses(tx);
    closeAttempt(tx, attempt);
    reviewPane(tx, attempt.agent_id);
  });
  await tendPanes(runtime);
  await stopKept(runtime);
  cleanUpSandboxes(runtime);
  await leaveWorktrees(runtime, [agent.id]);
}

/** The checkout of a worktree can take minutes, which count as the turn's. */
async function prepare(claim: Claim, attempt: AttemptRow): Promise<Launch> {
  const { runtime } = claim;
  const { agent, turn } = claim.read();
  using _timeout = watchTimeout(claim);
  return await prepareLaunch(runtime, agent, turn, attempt.id);
}

async function open(claim: Claim, agent: AgentRow, launch: Launch): Promise<Session> {
  const provider = getProvider(agent.provider, claim.runtime.config);
  requireLaunchPaths(provider, launch);
  if (agent.host === "headless") return provider.open(launch);
  return (await import("./pane-lease.js")).openPaneSession(claim, provider, launch);
}
