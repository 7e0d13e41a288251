import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { resultKind } from "../../contract/envelope.js";
import { eventSchema } from "../../contract/event.js";
import { turnSchema } from "../../contract/turn.js";
import { currentAgentView, turnView } from "../../services/views/agents.js";
import { resolveVisible, turnsUnknown } from "../../services/views/targets.js";
import { acknowledge, cutShort, isReportable } from "../../services/waits/await-turns.js";
import { Watch } from "../../services/waits/watch.js";
import { index, target, toggle, wait, waitAlias } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

const inspectionResult = resultKind("inspection", () =>
  z.object({ agent: agentSchema, turn: turnSchema.nullable(), events: z.array(eventSchema) }),
);

export default defineVerb({
  summary: "Show an agent, its newest turn and its events.",
  details: "It is `ok` whatever became of the turn, which `result.turn.error` tells.",
  examples: [
    ["See what is new", "orcr agent inspect review/auth --since 12"],
    ["Watch a turn", "orcr agent inspect review/auth --follow"],
  ],
  input: {
    target,
    since: index.optional().describe("Only the events after this seq."),
    follow: toggle.describe("Stream the events until the turn settles or blocks, or as --wait-for says."),
    waitFor: z.enum(["blocked", "done"]).optional().describe("Wait until the turn has blocked or ended, or has ended."),
    wait,
    timeout: waitAlias,
  },
  positionals: ["target"],
  exclusive: [["wait", "timeout"]],
  results: [inspectionResult],
  errors: [...TARGET_ERRORS, "timeout", "invalid_state", "unsupported", "host_unavailable", "protocol_mismatch"],
  streams: true,
  async run(input, context) {
    const call = await context.connect();
    const { runtime } = call;
    const { store } = runtime;
    const agent = await resolveVisible(call, input.target);
    const waitMs = input.wait ?? input.timeout ?? null;
    const goal = input.waitFor ?? (input.follow || waitMs !== null ? "blocked" : null);
    if ("view" in agent) {
      if (goal !== null) throw turnsUnknown(agent.view);
      return { result: { agent: agent.view, turn: null, events: [] } };
    }
    const isReached = (): boolean => {
      const turn = store.turns.newestOf(agent.id);
      return goal === null || turn === null || (goal === "blocked" ? isReportable(turn) : turn.ended_at !== null);
    };
    const watch = new Watch(call)
      .add([agent.id], { passive: goal === null || waitMs === 0 })
      .replay(agent, input.since ?? 0);
    const end = await watch.until(isReached, { waitMs, signal: call.signal });
    return store.db.snapshot(() => {
      const turn = store.turns.newestOf(agent.id);
      if (turn && goal !== null) acknowledge(call, [turn]);
      return {
        result: {
          agent: currentAgentView(runtime, agent.id),
          turn: turn && turnView(call, turn),
          events: store.events.ofAgent(agent.id, input.since),
        },
        error: cutShort(call, end, waitMs, `orcr agent wait /${agent.path}`),
      };
    });
  },
});
