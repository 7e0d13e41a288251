import { z } from "zod/v3";
import { cutShort } from "../agents/await-turns.js";
import { ROOT_MAIL_MS } from "../agents/mailbox.js";
import { setInputState } from "../agents/open-turn.js";
import { targetMatcher } from "../agents/targets.js";
import { transition } from "../agents/transition.js";
import { Watch } from "../agents/watch.js";
import { resultKind, timeSchema } from "../contract/envelope.js";
import { isoTime } from "../os/time.js";
import type { InputRow } from "../store/inputs.js";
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
  }),
);

export default defineVerb({
  summary: "Read the caller's own unread messages.",
  details:
    "What an agent reads here is not given to it again as a turn. Callers that are not agents share the mailbox " +
    "`main`, and pick their senders by pattern; what they leave unread expires after a day.",
  examples: [["Wait for word from a team", "orcr inbox 'review/**' --wait 5m | jq -r '.result.messages[].text'"]],
  input: {
    pattern: pattern.describe("Only the messages from these senders."),
    peek: toggle.describe("Leave them unread."),
    wait: wait.describe("Wait up to this long for a message, if there is none yet."),
  },
  positionals: ["pattern"],
  results: [inboxResult],
  errors: ["timeout", "ambiguous", "invalid_state"],
  async run(input, context) {
    const call = await context.connect();
    const { runtime, caller } = call;
    const { inputs, nodes } = runtime.store;
    const isWanted = input.pattern === undefined ? () => true : targetMatcher(call, input.pattern);
    const unread = (): InputRow[] =>
      inputs
        .unread(caller.agent?.id ?? null)
        .filter((letter) => caller.agent !== null || letter.created_at > Date.now() - ROOT_MAIL_MS)
        .filter((letter) => isWanted({ id: letter.sender_id, path: letter.sender }));
    const mark = (state: InputRow["state"], which: () => InputRow[]): InputRow[] =>
      transition(runtime, (tx) => {
        const chosen = which();
        for (const letter of chosen) setInputState(tx, letter, state);
        return chosen;
      });

    let letters: InputRow[] = [];
    const look = (): boolean => {
      letters = unread();
      if (letters.length > 0 && !input.peek) letters = mark("read", unread);
      return letters.length > 0;
    };
    const waitMs = input.wait ?? 0;
    // The word that an agent waits for comes from its children, who may need its slot.
    const children = caller.node && waitMs > 0 ? nodes.childrenOf(caller.node.id) : [];
    using watch = new Watch(call).add(children, { tree: true });
    const end = await watch.until(look, { waitMs, signal: call.signal });
    call.afterReport((received) => received || input.peek || mark("pending", () => letters));
    const messages = letters.map(({ id, kind, sender, sender_id, text, created_at }) => {
      return {
        id,
        kind: kind as "mail" | "notice",
        from: sender,
        from_id: sender_id,
        text,
        sent_at: isoTime(created_at),
      };
    });
    return { result: { messages }, error: cutShort(call, end, waitMs, "orcr inbox --wait DURATION") };
  },
});
