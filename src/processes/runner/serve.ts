import { toFailure } from "../../contract/errors.js";
import { Countdown } from "../../os/time.js";
import { getProvider, requireLaunchPaths } from "../../providers/registry.js";
import type { Launch, Session } from "../../providers/shared/session.js";
import { serveChannel } from "../../services/bounds/channel.js";
import type { LeftBehind } from "../../services/cleanup/leftovers.js";
import { stopKept } from "../../services/cleanup/leftovers.js";
import { cleanUpSandboxes } from "../../services/cleanup/sandboxes.js";
import { maintainDuePanes } from "../../services/panes/due.js";
import { reviewPane } from "../../services/panes/review.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { dropOldSnapshots } from "../../services/snapshots/folders.js";
import { prepareLaunch } from "../../services/start/launch.js";
import { recordWorktreeStatus } from "../../services/worktrees/git.js";
import { leaveWorktrees } from "../../services/worktrees/use.js";
import type { AgentRow } from "../../store/agents.js";
import { Claim } from "./claim.js";
import { SessionLoop } from "./session-loop.js";

const WATCH_MS = 100;

/** Serves one attempt. The outcome is recorded first and the provider is stopped after, so no caller waits for that. */
export async function serve(runtime: Runtime, attemptId: string): Promise<void> {
  const claim = new Claim(runtime, runtime.store.attempts.get(attemptId));
  const { agent } = claim.read();
  let session: Session | undefined;
  let left: LeftBehind;
  try {
    const launch = await prepare(claim);
    claim.changes.begin();
    session = await open(claim, agent, launch);
    using _channel = serveChannel(launch);
    await new SessionLoop(claim, session, launch).run();
  } catch (thrown) {
    claim.fail(toFailure(thrown));
  } finally {
    left = await claim.processes.stop(session);
  }
  await claim.flush();
  const [measured] = await Promise.all([claim.changes.measure(), recordWorktreeStatus(runtime, agent)]);
  dispatch(runtime, { type: "RunnerGone", attemptId, ...left, measured });
  reviewPane(runtime, agent.id);
  await maintainDuePanes(runtime);
  await stopKept(runtime);
  cleanUpSandboxes(runtime);
  dropOldSnapshots(runtime, agent.settings.cwd);
  await leaveWorktrees(runtime, [agent.id]);
}

/** The checkout of a worktree can take minutes, and there is no session loop yet to enforce the turn's timeout. */
async function prepare(claim: Claim): Promise<Launch> {
  const { agent, turn } = claim.read();
  const countdown = new Countdown();
  const timer = setInterval(() => {
    const { deadline_at } = claim.read().turn;
    if (deadline_at !== null && countdown.until(deadline_at) <= 0)
      claim.end({ type: "DeadlinePassed", deadline: "timeout" });
  }, WATCH_MS);
  return prepareLaunch(claim.runtime, agent, turn, claim.attempt.id).finally(() => clearInterval(timer));
}

async function open(claim: Claim, agent: AgentRow, launch: Launch): Promise<Session> {
  const provider = getProvider(agent.provider, claim.runtime.config);
  requireLaunchPaths(provider, launch);
  if (agent.host === "headless") return provider.open(launch);
  return (await import("./pane-lease.js")).openPaneSession(claim, provider, launch);
}
