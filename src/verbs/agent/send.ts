import { messageResult, sendMessage } from "../../services/mail/send.js";
import { target, toggle, wait } from "../shared/inputs.js";
import { promptInput, readPrompt } from "../shared/prompt-input.js";
import { turnInput } from "../shared/turn-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Hand an agent a message, and return.",
  details:
    "An idle agent starts a turn, and one that ended well comes back. A busy one gets its messages, each with its " +
    "sender's name, in its next turn. A run, and the root caller, read theirs with `orcr inbox`. The target `main` is " +
    "the run that the caller is under, or else the root caller, who is always `/main`.",
  examples: [
    ["Queue a message", 'orcr agent send review/auth "Check the tests too"'],
    ["Steer the running turn", 'orcr agent send review/auth --now "Skip the vendored code"'],
  ],
  input: {
    target,
    ...promptInput,
    now: toggle.describe(
      "Join the running turn, waiting up to 10 s to learn if it did. If the turn ends first, the message starts the next.",
    ),
    wait: wait.describe("Wait this long for room in a full mailbox."),
    key: turnInput.key.describe("Idempotency key: the same key again sends nothing."),
    raw: turnInput.raw,
  },
  positionals: ["target", "prompt"],
  results: [messageResult],
  errors: [
    ...TARGET_ERRORS,
    "mailbox_full",
    "invalid_state",
    "path_in_use",
    "key_conflict",
    "unsupported",
    "limit_exceeded",
  ],
  async run({ target, now = false, raw = false, key = null, wait: waitMs = 0, ...input }, context) {
    const text = await readPrompt(input, context);
    return sendMessage(await context.connect(), target, { text, raw, now, key, waitMs });
  },
});
