import { readLogs, transcriptResult } from "../../services/logs/conversation.js";
import { count, followWait, target, toggle } from "../shared/inputs.js";
import { defineVerb, SETUP_ERRORS, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Read an agent's conversation from the provider's own transcript.",
  details: "The result holds the newest messages, up to about 32 MB of them. `--stream` prints every one.",
  examples: [
    ["Read the end of a conversation", "orcr agent logs review/auth --tail 5"],
    ["Get the last answer", "orcr agent logs review/auth --last-response --format text"],
  ],
  input: {
    target,
    tail: count.optional().describe("Only the last N messages."),
    lastResponse: toggle.describe("Only the newest final answer, once the transcript has caught up with it."),
    follow: toggle.describe("Stream the messages until the turn settles or blocks."),
    screen: toggle.describe("Instead, the text that its pane shows now."),
    wait: followWait,
  },
  positionals: ["target"],
  exclusive: [
    ["screen", "lastResponse", "follow"],
    ["screen", "lastResponse", "tail"],
  ],
  needs: { wait: "follow" },
  results: [transcriptResult],
  errors: [...TARGET_ERRORS, "transcript_unavailable", "unsupported", "timeout", "invalid_state", ...SETUP_ERRORS],
  streams: true,
  run: async (input, context) => readLogs(await context.connect(), input),
});
