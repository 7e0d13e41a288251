import { inboxResult, readInbox } from "../services/mail/inbox.js";
import { pattern, toggle, wait } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Read the caller's own unread messages.",
  details:
    "What an agent reads here is not given to it again as a turn. A run has a mailbox of its own, and on a " +
    "resume gets again what it read. Other callers share `/main`, where unread mail expires after a day, and also " +
    "get what runs left unread when they ended.",
  examples: [["Wait for word from a team", "orcr inbox 'review/**' --wait 5m | jq -r '.result.messages[].text'"]],
  input: {
    pattern: pattern.describe("Only the messages from these senders."),
    peek: toggle.describe("Leave them unread."),
    wait: wait.describe("Wait up to this long for a message, if there is none yet."),
  },
  positionals: ["pattern"],
  results: [inboxResult],
  errors: ["timeout", "ambiguous"],
  run: async ({ pattern, peek = false, wait: waitMs = 0 }, context) =>
    readInbox(await context.connect(), { pattern, peek, waitMs }),
});
