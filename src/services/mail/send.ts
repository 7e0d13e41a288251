import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { MAIN } from "../../contract/path.js";
import { deliverySchema } from "../../contract/turn.js";
import type { Result } from "../../core/apply.js";
import { keyFor, lookUpKey } from "../../core/keys/keys.js";
import { hasRoom } from "../../core/requests/send.js";
import { isAboveCaller, runAbove } from "../../core/rights/lineage.js";
import { requireMayRaw, requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import { currentAgentView } from "../../core/views/agents.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import { checkReplays } from "../changes/replays.js";
import { type Call, redactOwn } from "../runtime/call.js";
import { reopeningOf, requireMayDirect } from "../runtime/caller.js";
import { dispatch } from "../runtime/dispatch.js";
import { requirePastable } from "../start/draft.js";
import { namesMain, resolveMain, resolveTarget } from "../targets/agents.js";
import { matchRunUnlessAgent } from "../targets/runs.js";
import { until } from "../waits/until.js";
import { beginWait } from "../waits/watch.js";

export const messageResult = resultKind("message", () => ({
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
}));

const DELIVERIES = {
  pending: "not_sent",
  dropped: "not_sent",
  sent: "unknown",
  unknown: "unknown",
  confirmed: "confirmed",
  read: "confirmed",
} as const;

/** How long `--now` waits to learn whether the message joined the turn. */
const STEER_WAIT_MS = 10_000;

type Sent = NonNullable<Result<"MailSent">>;

interface Sending {
  text: string;
  raw: boolean;
  now: boolean;
  key: string | null;
  /** How long to wait for room in a full mailbox. */
  waitMs: number;
}

/** Sends a message to `main`, a run or an agent, and reports what has become of it so far. */
export async function sendMessage(call: Call, target: string, sending: Sending): ReportOf<typeof messageResult> {
  const recipient = namesMain(target)
    ? resolveMain(call, target)
    : (matchRunUnlessAgent(call, target) ?? resolveTarget(call, target));
  const { id, replayed } = await storeMessage(call, recipient, sending);
  const message = call.runtime.store.inputs.get(id);
  const turn = call.runtime.store.turns.find(message.turn_id);
  if (turn) await checkReplays(call, [{ turn, replayed }]);
  const agent = recipient?.kind === "agent" ? currentAgentView(call.runtime, recipient.id) : null;
  if (agent?.status === "blocked") call.warn(`${agent.path} is blocked, and gets this once it has been answered.`);
  if (recipient?.kind === "run" && recipient.ended_at !== null && !replayed)
    call.warn(`The run ${recipient.path} is over. It gets this if it is resumed.`);
  return {
    result: {
      id,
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

/** Stores a message for an agent, a run, or with null the root caller. */
async function storeMessage(call: Call, addressee: NodeRow | null, sending: Sending): Promise<Sent> {
  const { runtime, signal, caller } = call;
  const { store } = runtime;
  const recipient = store.agents.find(addressee?.id ?? null);
  if (recipient) requireMayMail(call, recipient, sending);
  else if (addressee && !isAboveCaller(store, caller, addressee.id))
    requireUnconfined(caller, "write to a run that it is not in");
  const isOtherMailbox = !recipient && addressee?.id !== runAbove(store, caller.node)?.id;
  const key = keyFor(store, caller, sending.key, {
    named: { verb: "send", target: addressee?.id, prompt: sending.text, raw: sending.raw },
    inVersion010: () => ({ request: ["send", recipient?.id, sending.text] }),
    step: ["send", recipient?.path, sending.text],
    extras: { raw: sending.raw || undefined, mailbox: isOtherMailbox ? (addressee?.path ?? MAIN) : undefined },
  });

  // A person or a script may hand an agent a secret, as in a prompt. An agent's own secrets stay with it.
  const text = recipient && !caller.agent ? sending.text : redactOwn(call, sending.text);
  // A recipient that needs no reopening keeps its own environment, so a warning about the caller's would be untrue.
  const keepsEnvironment = recipient?.ended_at === null && !store.turns.openOf(recipient.id)?.error;
  const reopening = recipient && reopeningOf(keepsEnvironment ? { ...call, warn: () => {} } : call, recipient);
  const { raw, now: steer } = sending;
  const event = { type: "MailSent", caller, to: addressee, text, raw, steer, key, env: call.env, reopening } as const;
  let sent = null as Sent | null;
  let tried: number | null | undefined;
  const isSent = (): boolean => {
    // Looking first keeps a waiting sender from waking itself with empty commits.
    // A key's message may be replayed, which needs no room, so each is tried once.
    const known = lookUpKey(store, key)?.input_id;
    if ((known && known !== tried) || hasRoom(store, recipient, text)) sent = dispatch(runtime, event);
    tried = known;
    return sent !== null;
  };
  if (!isSent() && recipient && sending.waitMs > 0) {
    const stopWaiting = beginWait(call, [recipient.id]);
    await until(runtime, isSent, { waitMs: sending.waitMs, signal });
    stopWaiting();
  }
  if (sent === null) throw signal.aborted ? signal.reason : mailboxFull(recipient as AgentRow);

  const { id } = sent;
  const isDecided = (): boolean => {
    const { steer, state, agent_id } = store.inputs.get(id);
    const running = agent_id !== null && store.turns.openOf(agent_id)?.status === "running";
    return !steer || !running || (state !== "pending" && state !== "sent");
  };
  if (sending.now) await until(runtime, isDecided, { waitMs: STEER_WAIT_MS, signal });
  return sent;
}

function requireMayMail(call: Call, recipient: AgentRow, { text, raw, now }: Sending): void {
  const { runtime, caller } = call;
  if (raw) requireMayRaw(runtime, caller, recipient);
  if (!isAboveCaller(runtime.store, caller, recipient.id)) requireMayDirect(call, recipient.settings);
  requireCapability(runtime, recipient, "resume", "a follow-up message");
  if (now) requireCapability(runtime, recipient, "steer", "--now");
  requirePastable(runtime, recipient, text);
}

function mailboxFull({ path }: AgentRow): OrcrError {
  const { mailbox_messages, mailbox_bytes } = LIMITS;
  return new OrcrError(
    "mailbox_full",
    `${path} is busy, and its mailbox holds at most ${mailbox_messages} unread messages and ${mailbox_bytes} bytes.`,
    { hint: "Pass --wait DURATION to wait for room.", details: { mailbox_messages, mailbox_bytes } },
  );
}
