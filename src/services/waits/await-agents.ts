import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { turnSchema } from "../../contract/turn.js";
import { sumUsage, usageSchema } from "../../contract/usage.js";
import { newestReached } from "../../core/keys/replay.js";
import { readerOf } from "../../core/requests/waits.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { turnView } from "../views/agents.js";
import { resolveTargets } from "../views/targets.js";
import { acknowledge, isReportable, verdict, type Waiting } from "./await-turns.js";

import { Watch } from "./watch.js";

export const turnsResult = resultKind("turns", () =>
  z.object({
    turns: z.array(turnSchema),
    usage: usageSchema.describe("Of these turns; with --tree, of all turns of these agents and their descendants."),
  }),
);

/** Waits until the agents' newest turns have settled or blocked. Queued mail opens a newer turn, and so counts. */
export async function awaitAgents(
  call: Call,
  { target, any, new: onlyNew, tree = false }: { target: string[]; any?: boolean; new?: boolean; tree?: boolean },
  waiting: Waiting,
): ReportOf<typeof turnsResult> {
  const { store } = call.runtime;
  const { waitMs } = waiting;
  const agents = resolveTargets(call, target, { current: true });
  const isQuiet = (turn: TurnRow): boolean =>
    isReportable(turn) && !(tree && store.turns.anyActiveBelow(turn.agent_id));
  const newest = (): TurnRow[] =>
    agents
      .flatMap((agent) => newestReached(store, call.caller, agent.id) ?? [])
      .filter((turn) => !(onlyNew && isQuiet(turn) && store.receipts.has(turn, readerOf(call.caller))));

  let turns: TurnRow[] = [];
  let busy: TurnRow | undefined;
  const look = (): boolean => {
    // While one known agent is still busy there is no need to read them all.
    busy &&= newestReached(call.runtime.store, call.caller, busy.agent_id) ?? undefined;
    if (busy && !any && !call.progress && !isQuiet(busy)) return false;
    turns = newest();
    const quiet = turns.filter(isQuiet);
    call.progress?.(`${quiet.length} of ${turns.length} settled`);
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
  const family = tree ? agents.flatMap((agent) => [agent, ...store.agents.descendantsOf(agent.id)]) : [];
  const counted = tree ? [...new Set(family.map(({ id }) => id))].flatMap((id) => store.turns.summariesOf(id)) : turns;
  return {
    result: { turns: turns.map((turn) => turnView(call, turn)), usage: sumUsage(counted.map(({ usage }) => usage)) },
    error: verdict(call, end, turns, waiting),
  };
}
