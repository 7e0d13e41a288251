import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { MAIN } from "../../contract/path.js";
import type { Result } from "../../core/apply.js";
import { keyFor, lookUpKey } from "../../core/keys/keys.js";
import { hasRoom } from "../../core/requests/send.js";
import { isAncestor, runAbove } from "../../core/rights/lineage.js";
import { requireMayRaw, requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Call } from "../runtime/call.js";
import { redactOwn, requireMayDirect } from "../runtime/call.js";
import { reopeningOf } from "../runtime/caller-environment.js";
import { dispatch } from "../runtime/dispatch.js";
import { requireCarried } from "../start/suitability.js";
import { beginWait } from "../waits/open-wait.js";
import { until } from "../waits/until.js";

/** How long `--now` waits to learn whether the message joined the turn. */
const STEER_WAIT_MS = 10_000;

interface Sending {
  text: string;
  raw: boolean;
  now: boolean;
  key: string | null;
  /** How long to wait for room in a full mailbox. */
  waitMs: number;
}

/** Hands a message to an agent, a run, or with null to the root caller. Once this returns the message is in the store. */
export async function storeMessage(
  call: Call,
  addressee: NodeRow | null,
  sending: Sending,
): Promise<{ letter: InputRow; replayed: boolean }> {
  const { runtime, signal, caller } = call;
  const { store } = runtime;
  const recipient = store.agents.find(addressee?.id ?? null);
  if (recipient) requireMayMail(call, recipient, sending);
  else if (addressee && !isAncestor(store, caller, addressee.id))
    requireUnconfined(caller, "write to a run that it is not in");
  const isOtherMailbox = !recipient && addressee?.id !== runAbove(store, caller.node)?.id;
  const key = keyFor(store, caller, sending.key, {
    named: { verb: "send", target: addressee?.id, prompt: sending.text, raw: sending.raw },
    released: () => ({ request: ["send", recipient?.id, sending.text] }),
    step: ["send", recipient?.path, sending.text],
    extras: { raw: sending.raw || undefined, mailbox: isOtherMailbox ? (addressee?.path ?? MAIN) : undefined },
  });

  // A person or a script may hand an agent a secret, as in a prompt. An agent's own secrets stay with it.
  const text = recipient && !caller.agent ? sending.text : redactOwn(call, sending.text);
  const reopening = recipient && reopeningOf(call, recipient);
  const { raw, now: steer } = sending;
  const event = { type: "MailSent", caller, to: addressee, text, raw, steer, key, env: call.env, reopening } as const;
  let sent = null as Result<"MailSent">;
  const isSent = (): boolean => {
    // Looking first keeps a waiting sender from waking itself with empty commits.
    if (lookUpKey(store, key) || hasRoom(store, recipient, text)) sent = dispatch(runtime, event);
    return sent !== null;
  };
  if (!isSent() && recipient && sending.waitMs > 0) {
    const stopWaiting = beginWait(call, [recipient.id]);
    await until(runtime, isSent, { waitMs: sending.waitMs, signal });
    stopWaiting();
  }
  if (sent === null) throw signal.aborted ? signal.reason : mailboxFull(recipient as AgentRow);

  const { id, replayed } = sent;
  const isDecided = (): boolean => {
    const { steer, state, agent_id } = store.inputs.get(id);
    const running = agent_id !== null && store.turns.openOf(agent_id)?.status === "running";
    return !steer || !running || (state !== "pending" && state !== "sent");
  };
  if (sending.now) await until(runtime, isDecided, { waitMs: STEER_WAIT_MS, signal });
  return { letter: store.inputs.get(id), replayed };
}

function requireMayMail(call: Call, recipient: AgentRow, { text, raw, now }: Sending): void {
  const { runtime, caller } = call;
  if (raw) requireMayRaw(runtime, caller, recipient);
  if (!isAncestor(runtime.store, caller, recipient.id)) requireMayDirect(call, recipient.settings);
  requireCapability(runtime, recipient, "resume", "a follow-up message");
  if (now) requireCapability(runtime, recipient, "steer", "--now");
  requireCarried(runtime, recipient, text);
}

function mailboxFull({ path }: AgentRow): OrcrError {
  const { mailbox_messages, mailbox_bytes } = LIMITS;
  return new OrcrError(
    "mailbox_full",
    `${path} is busy, and its mailbox holds at most ${mailbox_messages} unread messages and ${mailbox_bytes} bytes.`,
    { hint: "Pass --wait DURATION to wait for room.", details: { mailbox_messages, mailbox_bytes } },
  );
}
