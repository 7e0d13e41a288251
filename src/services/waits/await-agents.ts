import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { turnSchema } from "../../contract/turn.js";
import { sumUsage, usageSchema } from "../../contract/usage.js";
import { asReached, newestReached } from "../../core/keys/replay.js";
import { readerOf } from "../../core/requests/waits.js";
import { turnView } from "../../core/views/agents.js";
import { shellWords } from "../../os/shell.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { newestNumber, resolveTargets } from "../targets/agents.js";
import { acknowledge, isReportable, type Waiting, waitFailure, warnOfOpenDescendants } from "./report.js";
import { Watch } from "./watch.js";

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
  const subtree = tree ? agents.flatMap((agent) => [agent, ...store.agents.descendantsOf(agent.id)]) : [];
  const counted = tree ? [...new Set(subtree.map(({ id }) => id))].flatMap((id) => store.turns.summariesOf(id)) : turns;
  return {
    result: { turns: turns.map((turn) => turnView(call, turn)), usage: sumUsage(counted.map(({ usage }) => usage)) },
    error: waitFailure(call, end, turns, waiting, turns.length > 1 || tree ? again : undefined),
  };
}
