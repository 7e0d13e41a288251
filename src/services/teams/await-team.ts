import type { Failure } from "../../contract/errors.js";
import type { Turn } from "../../contract/turn.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { dispatchWhole } from "../runtime/slices.js";
import { turnView } from "../views/agents.js";
import { acknowledge, cutShort, isReportable, verdict } from "../waits/await-turns.js";
import { STOP_WAIT_MS } from "../waits/until.js";
import { Watch } from "../waits/watch.js";
import type { Team } from "./start-team.js";
import { describeTotals, summarize, type TeamSummary, totalsOf } from "./totals.js";

const PROGRESS_MS = 250;

interface Awaited {
  /** In the team's order. */
  turns: Turn[];
  summary: TeamSummary;
  /** Why the wait ended early, if it did. */
  cut: Failure | null;
  /** The first failure or question among the turns. */
  failure: Failure | null;
}

/** Waits until each member's turn has settled or blocked. A signal calls off those that this call started. */
export async function awaitTeam(call: Call, { path, members }: Team, waitMs: number | null): Promise<Awaited> {
  const { runtime, signal } = call;
  const { store } = runtime;
  const ids = members.map(({ turn }) => turn.id);
  const own = members.filter(({ replayed }) => !replayed).map(({ turn }) => turn.id);
  const agentIds = members.map(({ turn }) => turn.agent_id);
  const watch = new Watch(call, members[0]?.cursor).add(agentIds, { streamOnly: true });
  using _progress = showProgress(call, ids);
  const end = await watch.until(allStopped(store, ids), { waitMs, signal });
  if (end === "aborted") {
    const open = own.map((id) => store.turns.get(id)).filter((turn) => turn.ended_at === null);
    await dispatchWhole(runtime, {
      type: "TaskRequested",
      task: { do: "call_off" },
      nodes: open.map((turn) => store.nodes.get(turn.agent_id)),
    });
    await watch.until(allStopped(store, own), { waitMs: STOP_WAIT_MS });
  }
  const rows = store.db.snapshot(() => ids.map((id) => store.turns.get(id)));
  acknowledge(call, rows);
  const turns = rows.map((row, index) => turnView(call, row, { replayed: members[index]?.replayed }));
  return {
    turns,
    summary: summarize(turns),
    // A pattern would also match other agents in that directory.
    cut: cutShort(call, end, waitMs, `orcr agent wait $(seq -f /${path}/%g 0 ${ids.length - 1})`),
    failure: firstFailure(call, rows),
  };
}

/** Each look starts at the turn that the last one stopped at, so a long list costs no more than a short one. */
function allStopped(store: StoreReader, ids: number[]): () => boolean {
  const hasStopped = (id: number): boolean => isReportable(store.turns.get(id));
  let next = 0;
  return () => {
    while (next < ids.length && hasStopped(ids[next] as number)) next++;
    if (next < ids.length) return false;
    // One that blocked may have been answered since.
    next = ids.findIndex((id) => !hasStopped(id));
    return next === -1;
  };
}

/** An interrupted turn is usually the effect of another's failure, so it comes last. */
function firstFailure(call: Call, turns: TurnRow[]): Failure | null {
  const troubled = turns.filter((turn) => turn.error ?? turn.blocked);
  const first = troubled.find((turn) => turn.status !== "interrupted") ?? troubled[0];
  const found = first && verdict(call, "done", [first], { waitMs: null, failBlocked: true });
  if (!found) return null;
  const { path } = call.runtime.store.nodes.get(first.agent_id);
  return found.message.includes(path) ? found : { ...found, message: `At ${path}: ${found.message}` };
}

function showProgress({ progress, runtime }: Call, ids: number[]): Disposable | null {
  if (!progress) return null;
  const timer = setInterval(() => progress(describeTotals(totalsOf(runtime.store.teams.statusesOf(ids)))), PROGRESS_MS);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}
