import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { MAIN } from "../../contract/path.js";
import { deliverySchema } from "../../contract/turn.js";
import { matchRunUnlessAgent } from "../runs/targets.js";
import type { Call } from "../runtime/call.js";
import { currentAgentView } from "../views/agents.js";
import { namesMain, resolveMain, resolveTarget } from "../views/targets.js";
import { storeMessage } from "./send.js";

export const messageResult = resultKind("message", () =>
  z.object({
    id: z.number().int().describe("The recipient's mail events say what becomes of it later."),
    from: z.string(),
    to: z.string(),
    disposition: z
      .enum(["started_turn", "joined_turn", "queued", "inbox"])
      .describe("queued waits for the recipient's next turn; inbox is mail for main or a run."),
    delivery: deliverySchema.describe("Whether the provider had taken it when this verb returned."),
    turn_number: z.number().int().nullable().describe("The turn that has it, if one has yet."),
    replayed: z.boolean(),
    agent: agentSchema.nullable(),
  }),
);

const DELIVERIES = {
  pending: "not_sent",
  dropped: "not_sent",
  sent: "unknown",
  unknown: "unknown",
  confirmed: "confirmed",
  read: "confirmed",
} as const;

/** Sends a message to `main`, a run or an agent, and reports what has become of it so far. */
export async function sendMessage(
  call: Call,
  target: string,
  sending: Parameters<typeof storeMessage>[2],
): ReportOf<typeof messageResult> {
  const recipient = namesMain(target)
    ? resolveMain(call, target)
    : (matchRunUnlessAgent(call, target) ?? resolveTarget(call, target));
  const { letter: message, replayed } = await storeMessage(call, recipient, sending);
  const turn = message.turn_id === null ? null : call.runtime.store.turns.get(message.turn_id);
  const agent = recipient?.kind === "agent" ? currentAgentView(call.runtime, recipient.id) : null;
  if (agent?.status === "blocked") call.warn(`${agent.path} is blocked, and gets this once it has been answered.`);
  if (recipient?.kind === "run" && recipient.ended_at !== null && !replayed)
    call.warn(`The run ${recipient.path} is over. It gets this if it is resumed.`);
  return {
    result: {
      id: message.id,
      from: message.sender,
      to: recipient?.path ?? MAIN,
      disposition:
        message.agent_id === null ? "inbox" : turn === null ? "queued" : message.steer ? "joined_turn" : "started_turn",
      delivery: DELIVERIES[message.state],
      turn_number: turn?.number ?? null,
      replayed,
      agent,
    },
  };
}
