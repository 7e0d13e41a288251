import { z } from "zod/v3";
import type { Call } from "../../agents/call.js";
import { sendMail } from "../../agents/mail/send.js";
import { namesMain, resolveTarget } from "../../agents/targets.js";
import { currentAgentView } from "../../agents/views.js";
import { agentSchema } from "../../contract/agent.js";
import { resultKind } from "../../contract/envelope.js";
import { absolutePath, MAIN } from "../../contract/path.js";
import { deliverySchema } from "../../contract/turn.js";
import type { InputRow } from "../../store/inputs.js";
import type { TurnRow } from "../../store/turns.js";
import { target, toggle, wait } from "../shared/inputs.js";
import { promptInput, readPrompt } from "../shared/prompt.js";
import { turnInput } from "../shared/turn-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

const DISPOSITIONS = ["started_turn", "joined_turn", "queued", "inbox"] as const;

const messageResult = resultKind("message", () =>
  z.object({
    id: z.number().int().describe("The recipient's mail events say what becomes of it later."),
    from: z.string(),
    to: z.string(),
    disposition: z.enum(DISPOSITIONS).describe("queued waits for the recipient's next turn; inbox is mail for main."),
    delivery: deliverySchema.describe("Whether the provider had taken it when this verb returned."),
    turn_number: z.number().int().nullable().describe("The turn that has it, if one has yet."),
    replayed: z.boolean(),
    agent: agentSchema.nullable(),
  }),
);

export default defineVerb({
  summary: "Hand an agent a message, and return.",
  details:
    "An idle agent starts a turn, and one that ended well comes back. A busy one gets its messages, each with its " +
    "sender's name, in its next turn. The target `main` is the root caller, who reads with `orcr inbox`.",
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
  async run(input, context) {
    const text = await readPrompt(input, context);
    const call = await context.connect();
    const recipient = meansMain(call, input.target) ? null : resolveTarget(call, input.target);
    const { now = false, raw = false, key = null, wait: waitMs = 0 } = input;
    const { letter, replayed } = await sendMail(call, recipient, { text, raw, now, key, waitMs });
    const turn = letter.turn_id === null ? null : call.runtime.store.turns.get(letter.turn_id);
    const agent = recipient && currentAgentView(call.runtime, recipient.id);
    if (agent?.status === "blocked") call.warn(`${agent.path} is blocked, and gets this once it has been answered.`);
    return {
      result: {
        id: letter.id,
        from: letter.sender,
        to: agent?.path ?? MAIN,
        disposition: dispositionOf(letter, turn),
        delivery: DELIVERIES[letter.state],
        turn_number: turn?.number ?? null,
        replayed,
        agent,
      },
    };
  },
});

/** A run reads the mailbox `main`, so its agents can write to their parent as any others do. */
function meansMain({ runtime, caller }: Call, target: string): boolean {
  const { nodes } = runtime.store;
  const node = nodes.liveAt(absolutePath(target, caller)) ?? nodes.find(target);
  return namesMain(target) || node?.kind === "run";
}

const DELIVERIES = {
  pending: "not_sent",
  dropped: "not_sent",
  sent: "unknown",
  unknown: "unknown",
  confirmed: "confirmed",
  read: "confirmed",
} as const;

function dispositionOf(letter: InputRow, turn: TurnRow | null): (typeof DISPOSITIONS)[number] {
  if (letter.agent_id === null) return "inbox";
  if (turn === null) return "queued";
  return letter.steer ? "joined_turn" : "started_turn";
}
