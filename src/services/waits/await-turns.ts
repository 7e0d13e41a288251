import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { type Failure, failure, toFailure } from "../../contract/errors.js";
import { type Turn, turnSchema } from "../../contract/turn.js";
import { sumUsage, usageSchema } from "../../contract/usage.js";
import { asReached, newestReached } from "../../core/keys/replay.js";
import type { Started } from "../../core/requests/start.js";
import { readerOf } from "../../core/requests/waits.js";
import { answerHint } from "../../core/transaction/failures.js";
import { activityOf, turnView } from "../../core/views/agents.js";
import { shellWords } from "../../os/shell.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { inBatches } from "../runtime/slices.js";
import { newestNumber, resolveTargets } from "../views/targets.js";
import { STOP_WAIT_MS, type WaitEnd } from "./until.js";
import { Watch } from "./watch.js";

export interface Waiting {
  /** Null waits without limit; 0 doesn't wait, and that is no failure. */
  waitMs: number | null;
  failBlocked: boolean;
}

/** Waits for a turn that this call started. A signal interrupts the turn. */
export async function awaitStarted(
  call: Call,
  { turn: started, replayed, cursor }: Started,
  waiting: Waiting,
): Promise<{ result: Turn; error: Failure | null }> {
  const { runtime } = call;
  const { store } = runtime;
  let turn = started;
  const hasStopped = (): boolean => {
    turn = asReached(store, call.caller, store.turns.get(started.id));
    if (call.progress) call.progress(progressLine(call, turn));
    return isReportable(turn);
  };
  const watch = new Watch(call, cursor).add([started.agent_id], { streamOnly: true });
  const end = await watch.until(hasStopped, { waitMs: waiting.waitMs, signal: call.signal });
  if (end === "aborted" && !replayed && !outlastsSignal(call, started)) {
    dispatch(runtime, { type: "InterruptRequested", turnId: started.id });
    await watch.until(hasStopped, { waitMs: STOP_WAIT_MS });
  }
  // If another process ended the turn, its runner records the processes that it stopped a little later.
  const isListed = (): boolean => turn.ended_at === null || turn.stopped_processes !== null;
  const isFinal = (): boolean =>
    !hasStopped() || isListed() || store.attempts.openOf(turn.agent_id)?.turn_id !== turn.id;
  if (end === "done" && waiting.waitMs !== 0 && !isListed())
    await watch.until(isFinal, { waitMs: STOP_WAIT_MS, signal: call.signal });
  acknowledge(call, [turn]);
  warnOfOpenDescendants(call, [turn]);
  return { result: turnView(call, turn, { replayed }), error: waitFailure(call, end, [turn], waiting) };
}

/** A lead may end its turn while its children work, so its answer may not be its last. It tells of the first such lead. */
function warnOfOpenDescendants({ runtime: { store }, warn }: Call, turns: TurnRow[]): void {
  for (const { agent_id, status } of turns) {
    const open = status === "completed" && store.turns.openBelow(agent_id);
    if (!open) continue;
    const [lead, child] = [store.nodes.get(agent_id), store.nodes.get(open.agent_id)];
    const step =
      open.blocked && !open.error
        ? answerHint(child, open.blocked)
        : `To wait for them all: orcr agent wait /${lead.path} --tree`;
    warn(`${lead.path} has answered, but its descendant ${child.path} is still ${open.status}. ${step}`);
    return;
  }
}

/** Whether the signal came from orcr, as it ended the calling agent or changed its mode. Then the turn goes on. */
function outlastsSignal({ runtime: { store }, caller }: Call, turn: TurnRow): boolean {
  if (caller.node === null) return false;
  if (store.attempts.openOf(caller.node.id)?.outdated) return true;
  return store.nodes.get(turn.agent_id).detached && store.nodes.find(caller.node.id)?.ended_at !== null;
}

/** Whether the turn has blocked, or has settled and had its changes measured. */
export function isReportable({ status, changes_due }: TurnRow): boolean {
  return status === "blocked" || (status !== "queued" && status !== "running" && !changes_due);
}

/** The error of a verb that waited for these turns: the first failure among them, else why the wait was cut short. */
export function waitFailure(
  call: Call,
  end: WaitEnd,
  turns: TurnRow[],
  { waitMs, failBlocked }: Waiting,
  command?: string,
): Failure | null {
  if (end === "aborted") return toFailure(call.signal.reason);
  const failed = turns.find((turn) => turn.error);
  if (failed) return failed.error;
  const { nodes } = call.runtime.store;
  const asking = turns.find((turn) => turn.blocked);
  if (asking?.blocked && failBlocked) {
    const agent = nodes.get(asking.agent_id);
    return failure("blocked", `${agent.path} stopped for input: ${asking.blocked.message}`, {
      hint: answerHint(agent, asking.blocked),
    });
  }
  const awaited = turns.find((turn) => !isReportable(turn)) ?? turns[0];
  return awaited
    ? cutShort(call, end, waitMs, command ?? `orcr agent wait /${nodes.get(awaited.agent_id).path}`)
    : null;
}

/** The error of a wait that timed out or got a signal. `command` is how to go on waiting. */
export function cutShort({ signal }: Call, end: WaitEnd, waitMs: number | null, command: string): Failure | null {
  if (end === "aborted") return toFailure(signal.reason);
  if (end === "done" || waitMs === 0) return null;
  return failure("timeout", `Stopped waiting after ${waitMs} ms. Nothing was ended.`, {
    hint: `To wait on: ${command}`,
    retryable: true,
    details: { of: "wait", wait_ms: waitMs },
  });
}

/** Once the envelope is out, records that the caller has received these turns. */
export function acknowledge(call: Call, turns: TurnRow[]): void {
  const reported = turns.filter(isReportable);
  if (reported.length === 0 || call.runtime.sandboxed) return;
  call.afterReport((received) => {
    if (received)
      inBatches(call.runtime, reported, (batch) => ({ type: "ReportsReceived", caller: call.caller, turns: batch }));
  });
}

function progressLine({ runtime }: Call, turn: TurnRow): string {
  const agent = runtime.store.agents.get(turn.agent_id);
  const activity = activityOf(runtime, agent, turn);
  return [`${agent.path}:`, activity?.kind.replaceAll("_", " ") ?? agent.status, activity?.detail ?? ""].join(" ");
}

export const turnsResult = resultKind("turns", () => ({
  turns: z.array(turnSchema),
  usage: usageSchema.describe("Of these turns; with --tree, of all turns of these agents and their descendants."),
}));

/** Waits until the agents' newest turns have settled or blocked. Queued mail opens a newer turn, and so counts. */
export async function awaitAgents(
  call: Call,
  query: { target: string[]; any?: boolean; new?: boolean; tree?: boolean; turn?: number },
  waiting: Waiting,
): ReportOf<typeof turnsResult> {
  const { target, any, new: onlyNew, tree = false, turn: number } = query;
  const { store } = call.runtime;
  const { waitMs } = waiting;
  const agents = resolveTargets(call, target, { current: true });
  if (number !== undefined) for (const agent of agents) newestNumber(call, agent, number);
  const turnOf = (agentId: string): TurnRow | null => {
    if (number === undefined) return newestReached(store, call.caller, agentId);
    const turn = store.turns.numbered(agentId, number);
    return turn && asReached(store, call.caller, turn);
  };
  const isQuiet = (turn: TurnRow): boolean =>
    isReportable(turn) && !(tree && store.turns.anyActiveBelow(turn.agent_id));
  const newest = (): TurnRow[] =>
    agents
      .flatMap((agent) => turnOf(agent.id) ?? [])
      .filter((turn) => !(onlyNew && isQuiet(turn) && store.receipts.has(turn, readerOf(call.caller))));

  let turns: TurnRow[] = [];
  let busy: TurnRow | undefined;
  let progressDue = 0;
  const look = (): boolean => {
    // While one known agent is still busy there is no need to read them all.
    busy &&= turnOf(busy.agent_id) ?? undefined;
    if (busy && !any && !isQuiet(busy) && !(call.progress && Date.now() >= progressDue)) return false;
    const start = Date.now();
    turns = newest();
    const quiet = turns.filter(isQuiet);
    call.progress?.(`${quiet.length} of ${turns.length} settled`);
    // Progress gets a tenth of the time at most, however many turns there are to count.
    progressDue = start + 10 * (Date.now() - start);
    busy = turns.findLast((turn) => !isQuiet(turn));
    if (!any || quiet.length === 0) return busy === undefined;
    turns = quiet;
    return true;
  };

  const ids = agents.map(({ id }) => id);
  const watch = new Watch(call).add(ids, { tree, streamOnly: waitMs === 0 });
  const end = await watch.until(() => store.db.snapshot(look), { waitMs, signal: call.signal });
  if (end !== "done") turns = newest();
  acknowledge(call, turns);
  warnOfOpenDescendants(call, turns);
  const again = `orcr agent wait ${shellWords(...target)}${tree ? " --tree" : ""}`;
  const family = tree ? agents.flatMap((agent) => [agent, ...store.agents.descendantsOf(agent.id)]) : [];
  const counted = tree ? [...new Set(family.map(({ id }) => id))].flatMap((id) => store.turns.summariesOf(id)) : turns;
  return {
    result: { turns: turns.map((turn) => turnView(call, turn)), usage: sumUsage(counted.map(({ usage }) => usage)) },
    error: waitFailure(call, end, turns, waiting, turns.length > 1 || tree ? again : undefined),
  };
}
