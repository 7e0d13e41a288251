import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { eventSchema } from "../../contract/event.js";
import { turnSchema } from "../../contract/turn.js";
import { currentAgentView, turnView } from "../../core/views/agents.js";
import type { Call } from "../runtime/call.js";
import { resolveVisible, turnsUnknown } from "../targets/agents.js";
import { acknowledge, cutShort, isReportable } from "../waits/report.js";
import { Watch } from "../waits/watch.js";

export const inspectionResult = resultKind("inspection", () => ({
  agent: agentSchema,
  turn: turnSchema.nullable(),
  events: z.array(eventSchema),
}));

/** Gives an agent, its newest turn and its events, after waiting for the turn if asked to. */
export async function inspectAgent(
  call: Call,
  query: { target: string; since?: number; follow?: boolean; waitFor?: "blocked" | "done"; wait?: number },
): ReportOf<typeof inspectionResult> {
  const { runtime } = call;
  const { store } = runtime;
  const agent = await resolveVisible(call, query.target);
  const waitMs = query.wait ?? null;
  const goal = query.waitFor ?? (query.follow || waitMs !== null ? "blocked" : null);
  if ("view" in agent) {
    if (goal !== null) throw turnsUnknown(agent.view);
    return { result: { agent: agent.view, turn: null, events: [] } };
  }
  const isReached = (): boolean => {
    const turn = goal && store.turns.newestOf(agent.id);
    return turn === null || (isReportable(turn) && (goal === "blocked" || turn.ended_at !== null));
  };
  const watch = new Watch(call)
    .add([agent.id], { streamOnly: goal === null || waitMs === 0 })
    .replay(agent, query.since ?? 0);
  const end = await watch.until(isReached, { waitMs, signal: call.signal });
  return store.db.snapshot(() => {
    const turn = store.turns.newestOf(agent.id);
    if (turn && goal !== null) acknowledge(call, [turn]);
    return {
      result: {
        agent: currentAgentView(runtime, agent.id),
        turn: turn && turnView(call, turn),
        events: store.events.ofAgent(agent.id, query.since),
      },
      error: cutShort(call, end, waitMs, `orcr agent wait /${agent.path}`),
    };
  });
}
