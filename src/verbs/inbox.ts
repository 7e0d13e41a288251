import { z } from "zod/v3";
import { resultKind, timeSchema } from "../contract/envelope.js";
import { isoTime } from "../os/time.js";
import { readInbox } from "../services/mail/inbox.js";
import { cutShort } from "../services/waits/await-turns.js";
import { pattern, toggle, wait } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

const inboxResult = resultKind("inbox", () =>
  z.object({
    messages: z.array(
      z.object({
        id: z.number().int(),
        kind: z.enum(["mail", "notice"]).describe("A notice reports a child's turn."),
        from: z.string(),
        from_id: z.string().nullable(),
        text: z.string(),
        sent_at: timeSchema,
      }),
    ),
    replayed: z.boolean().describe("Whether a resumed run was given what it had read at this point before."),
  }),
);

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
  async run(input, context) {
    const call = await context.connect();
    const { pattern, peek = false, wait: waitMs = 0 } = input;
    const { end, letters, replayed } = await readInbox(call, { pattern, peek, waitMs });
    const messages = letters.map(({ id, kind, sender, sender_id, text, created_at }) => ({
      id,
      kind: kind as "mail" | "notice",
      from: sender,
      from_id: sender_id,
      text,
      sent_at: isoTime(created_at),
    }));
    return { result: { messages, replayed }, error: cutShort(call, end, waitMs, "orcr inbox --wait DURATION") };
  },
});
