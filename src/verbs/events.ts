import { z } from "zod/v3";
import { targetMatcher } from "../agents/targets.js";
import { until } from "../agents/waits/until.js";
import { resultKind } from "../contract/envelope.js";
import { toFailure } from "../contract/errors.js";
import { type AgentEvent, eventSchema } from "../contract/event.js";
import type { Events } from "../store/events.js";
import { count, index, pattern, toggle, wait } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

const PAGE = 1000;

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
    limit: count.optional().describe(`At most this many. Default ${PAGE}.`),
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
    const log = runtime.store.events;
    const matcher = input.pattern === undefined ? null : targetMatcher(call, input.pattern);
    const matches = ({ agent_id, path }: AgentEvent): boolean => matcher?.({ id: agent_id, path }) ?? true;
    const limit = input.limit ?? PAGE;
    const events: AgentEvent[] = [];
    let cursor = input.since ?? startOfNewest(log, limit, matches);
    const readOn = (): boolean => {
      for (let page = log.after(cursor, PAGE); page.length > 0; page = log.after(cursor, PAGE)) {
        for (const event of page) {
          cursor = event.cursor;
          if (!matches(event)) continue;
          emit?.(event);
          if (!input.follow && events.push(event) === limit) return true;
        }
      }
      return events.length > 0;
    };
    const end = await until(runtime, readOn, { waitMs: input.wait ?? (input.follow ? null : 0), signal });
    return { result: { events, cursor }, error: end === "aborted" ? toFailure(signal.reason) : null };
  },
});

/** The cursor that the newest `count` matching events come after. */
function startOfNewest(log: Events, count: number, matches: (event: AgentEvent) => boolean): number {
  let left = count;
  for (
    let page = log.before(log.lastCursor() + 1, PAGE);
    page.length > 0;
    page = log.before(page.at(-1)?.cursor ?? 0, PAGE)
  ) {
    for (const event of page) if (matches(event) && --left === 0) return event.cursor - 1;
  }
  return 0;
}
