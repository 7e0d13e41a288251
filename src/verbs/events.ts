import { eventsResult, LISTED_EVENTS, readEvents } from "../services/logs/event-reader.js";
import { count, index, pattern, toggle, wait } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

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
    limit: count.optional().describe(`At most this many. Default ${LISTED_EVENTS}.`),
    follow: toggle.describe("Stream events until --wait runs out or a signal comes."),
    wait: wait.describe("Wait up to this long for an event, if there is none yet. Running out is no error."),
  },
  positionals: ["pattern"],
  results: [eventsResult],
  errors: ["ambiguous"],
  streams: true,
  run: async (input, context) => readEvents(await context.connect(), input),
});
