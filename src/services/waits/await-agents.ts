import { newestReached } from "../../core/keys/replay.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { isReportable, readerOf } from "./await-turns.js";
import type { WaitEnd } from "./until.js";
import { Watch } from "./watch.js";

interface Expectation {
  waitMs: number | null;
  /** One is enough. */
  any: boolean;
  /** Leaves out the reports that this caller has received. */
  onlyNew: boolean;
  /** Each agent's descendants must be quiet too. */
  tree: boolean;
}

/** Waits until the agents' newest turns have settled or blocked. Queued mail opens a newer turn, and so counts. */
export async function awaitAgents(
  call: Call,
  agents: AgentRow[],
  { waitMs, any, onlyNew, tree }: Expectation,
): Promise<{ end: WaitEnd; turns: TurnRow[] }> {
  const { store } = call.runtime;
  const isQuiet = (turn: TurnRow): boolean =>
    isReportable(turn) && !(tree && store.turns.anyActiveBelow(turn.agent_id));
  const newest = (): TurnRow[] =>
    agents
      .flatMap((agent) => newestReached(call, agent.id) ?? [])
      .filter((turn) => !(onlyNew && isQuiet(turn) && store.receipts.has(turn, readerOf(call))));

  let turns: TurnRow[] = [];
  let holdout: TurnRow | undefined;
  const look = (): boolean => {
    // While one known agent is still busy there is no need to read them all.
    holdout &&= newestReached(call, holdout.agent_id) ?? undefined;
    if (holdout && !any && !call.progress && !isQuiet(holdout)) return false;
    turns = newest();
    const quiet = turns.filter(isQuiet);
    call.progress?.(`${quiet.length} of ${turns.length} settled`);
    holdout = turns.findLast((turn) => !isQuiet(turn));
    if (!any || quiet.length === 0) return holdout === undefined;
    turns = quiet;
    return true;
  };

  const ids = agents.map(({ id }) => id);
  const watch = new Watch(call).add(ids, { tree, passive: waitMs === 0 });
  const end = await watch.until(() => store.db.snapshot(look), { waitMs, signal: call.signal });
  return { end, turns: end === "done" ? turns : newest() };
}
