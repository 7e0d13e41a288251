import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { resultKind } from "../../contract/envelope.js";
import { MAIN } from "../../contract/path.js";
import { deliverySchema } from "../../contract/turn.js";
import { sendMail } from "../../services/mail/send.js";
import { matchRun } from "../../services/runs/targets.js";
import type { Call } from "../../services/runtime/call.js";
import { currentAgentView } from "../../services/views/agents.js";
import { matchTarget, namesMain, resolveMain, resolveTarget } from "../../services/views/targets.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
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
    disposition: z
      .enum(DISPOSITIONS)
      .describe("queued waits for the recipient's next turn; inbox is mail for main or a run."),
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
  async run(input, context) {
    const text = await readPrompt(input, context);
    const call = await context.connect();
    const recipient = resolveAddressee(call, input.target);
    const { now = false, raw = false, key = null, wait: waitMs = 0 } = input;
    const { letter, replayed } = await sendMail(call, recipient, { text, raw, now, key, waitMs });
    const turn = letter.turn_id === null ? null : call.runtime.store.turns.get(letter.turn_id);
    const agent = recipient?.kind === "agent" ? currentAgentView(call.runtime, recipient.id) : null;
    if (agent?.status === "blocked") call.warn(`${agent.path} is blocked, and gets this once it has been answered.`);
    if (recipient?.kind === "run" && recipient.ended_at !== null && !replayed)
      call.warn(`The run ${recipient.path} is over. It gets this if it is resumed.`);
    return {
      result: {
        id: letter.id,
        from: letter.sender,
        to: recipient?.path ?? MAIN,
        disposition: dispositionOf(letter, turn),
        delivery: DELIVERIES[letter.state],
        turn_number: turn?.number ?? null,
        replayed,
        agent,
      },
    };
  },
});

/** Null for the root caller. An agent comes before a workflow of the same name. */
function resolveAddressee(call: Call, target: string): NodeRow | null {
  if (namesMain(target)) return resolveMain(call, target);
  const run = matchTarget(call, target).length === 0 ? matchRun(call, target) : null;
  return run ?? resolveTarget(call, target);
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
