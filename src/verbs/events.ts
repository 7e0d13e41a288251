import { z } from "zod/v3";
import { resultKind } from "../contract/envelope.js";
import { toFailure } from "../contract/errors.js";
import { type AgentEvent, eventSchema } from "../contract/event.js";
import { EventReader } from "../services/logs/event-reader.js";
import { until } from "../services/waits/until.js";
import { count, index, pattern, toggle, wait } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

const DEFAULT_LIMIT = 1000;

const eventsResult = resultKind("events", () =>
  z.object({
    events: z.array(eventSchema).describe("Empty with --follow, which has streamed them."),
    cursor: z.number().int().describe("Pass it as --since to get what comes next."),
  }),
);

export default defineVerb({
  summary: "Read events across agents, those yet to start included.",
  details:
    "Without `--since` it gives the newest. Pass `result.cursor` back as `--since` to miss none and repeat none.",
  examples: [
    ["Watch a team", "orcr events 'review/**' --follow"],
    ["Poll for what is new", "orcr events --since 120 --wait 30s"],
  ],
  input: {
    pattern,
    since: index.optional().describe("Only the events after this cursor."),
    limit: count.optional().describe(`At most this many. Default ${DEFAULT_LIMIT}.`),
    follow: toggle.describe("Stream events until --wait runs out or a signal comes."),
    wait: wait.describe("Wait up to this long for an event, if there is none yet. Running out is no error."),
  },
  positionals: ["pattern"],
  results: [eventsResult],
  errors: ["ambiguous"],
  streams: true,
  async run(input, context) {
    const call = await context.connect();
    const { runtime, signal, emit } = call;
    const limit = input.limit ?? DEFAULT_LIMIT;
    const reader = new EventReader(call, input.pattern);
    reader.cursor = input.since ?? reader.startOfNewest(limit);
    const events: AgentEvent[] = [];
    const readOn = (): boolean => {
      for (const event of reader.next()) {
        emit?.(event);
        if (!input.follow && events.push(event) === limit) break;
      }
      return events.length > 0;
    };
    const end = await until(runtime, readOn, { waitMs: input.wait ?? (input.follow ? null : 0), signal });
    return { result: { events, cursor: reader.cursor }, error: end === "aborted" ? toFailure(signal.reason) : null };
  },
});
