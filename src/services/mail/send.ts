import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { MAIN } from "../../contract/path.js";
import { keyFor, lookUpKey, recordKey } from "../../core/keys/keys.js";
import { requireBudgetLeft } from "../../core/limits/budgets.js";
import { makeWay, textToResend } from "../../core/requests/recovery.js";
import { reopenAgent } from "../../core/requests/reopen.js";
import { senderOf } from "../../core/rights/caller.js";
import { isAncestor, isWindingDown, requireCallerLive, runAbove } from "../../core/rights/lineage.js";
import { requireMayGrant, requireMayRaw, requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability, requireCarried } from "../../core/rights/support.js";
import { conceal, redactOwn } from "../../core/secrets/redaction.js";
import { traceparentOfCaller } from "../../core/tracing/spans.js";
import type { Tx } from "../../core/transaction/tx.js";
import { post, startMailTurn } from "../../core/turns/mailbox.js";
import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Store } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller-environment.js";
import { transition } from "../runtime/dispatch.js";
import { beginWaitNow } from "../waits/open-wait.js";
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
export async function sendMail(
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
  const key = keyFor(call, sending.key, {
    named: { verb: "send", target: addressee?.id, prompt: sending.text, raw: sending.raw },
    released: () => ({ request: ["send", recipient?.id, sending.text] }),
    step: ["send", recipient?.path, sending.text],
    extras: { raw: sending.raw || undefined, mailbox: isOtherMailbox ? (addressee?.path ?? MAIN) : undefined },
  });

  let sent = null as { id: number; replayed: boolean } | null;
  const trySend = (tx: Tx): typeof sent => {
    const known = lookUpKey(store, key)?.input_id;
    const text = known ? textToResend(tx, call, store.inputs.get(known), sending.text) : sending.text;
    if (text === null) {
      recordKey(tx, key);
      return { id: known as number, replayed: true };
    }
    if (!hasRoom(store, recipient, text)) return null;
    const id = deliver(tx, call, addressee, { ...sending, text }, Boolean(known));
    recordKey(tx, key, { input_id: id });
    return { id, replayed: false };
  };
  const isSent = (): boolean => {
    // Looking first keeps a waiting sender from waking itself with empty commits.
    if (lookUpKey(store, key) || hasRoom(store, recipient, sending.text)) sent = transition(runtime, trySend);
    return sent !== null;
  };
  if (!isSent() && recipient && sending.waitMs > 0) {
    const stopWaiting = beginWaitNow(call, [recipient.id]);
    await until(runtime, isSent, { waitMs: sending.waitMs, signal });
    stopWaiting?.();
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

function requireMayMail({ runtime, caller }: Call, recipient: AgentRow, { text, raw, now }: Sending): void {
  const { config, store } = runtime;
  if (raw) requireMayRaw(config, caller, recipient);
  if (!isAncestor(store, caller, recipient.id)) requireMayGrant(store, caller, recipient.settings);
  requireCapability(config, recipient, "resume", "a follow-up message");
  if (now) requireCapability(config, recipient, "steer", "--now");
  requireCarried(config, recipient, text);
}

function deliver(tx: Tx, call: Call, to: NodeRow | null, { text, raw, now }: Sending, recover: boolean): number {
  const { caller } = call;
  requireCallerLive(tx, caller.node);
  const letter = { kind: "mail", ...senderOf(caller), raw, traceparent: traceparentOfCaller(call) } as const;
  if (to?.kind !== "agent") return post(tx, to, { ...letter, text: redactOwn(call, text) });
  const agent = tx.store.agents.get(to.id);
  // A person or a script may hand an agent a secret, as in a prompt. An agent's own stay with it.
  const toStore = (): string => conceal(tx, agent.id, caller.agent ? redactOwn(call, text) : text, call.env);
  requireBudgetLeft(tx, agent);
  const open = tx.store.turns.openOf(agent.id);
  // A turn that met a limit or a bad login waits for no answer, so a message may take its place.
  if (open && !open.error) return post(tx, agent, { ...letter, text: toStore(), steer: now });
  if (open || agent.ended_at !== null) {
    if (isWindingDown(tx.store, agent)) throw windingDown(agent);
    makeWay(tx, call, agent);
    reopenAgent(tx, agent, { environment: environmentToPass(call, {}), recover });
  }
  const id = post(tx, agent, { ...letter, text: toStore() });
  startMailTurn(tx, agent);
  return id;
}

/** Only a busy agent's mail piles up. Notices don't count: they are never held back. */
function hasRoom(store: Store, recipient: AgentRow | null, text: string): boolean {
  const open = recipient && store.turns.openOf(recipient.id);
  if (!open || open.error) return true;
  const unread = store.inputs.unread(open.agent_id).filter((letter) => letter.kind === "mail");
  const bytes = unread.reduce((total, letter) => total + Buffer.byteLength(letter.text), Buffer.byteLength(text));
  return unread.length < LIMITS.mailbox_messages && bytes <= LIMITS.mailbox_bytes;
}

function windingDown({ path }: AgentRow): OrcrError {
  return new OrcrError("invalid_state", `${path} belongs to a run that is stopping, so it can start no turn.`, {
    hint: "Send it again once the run has stopped.",
    retryable: true,
  });
}

function mailboxFull({ path }: AgentRow): OrcrError {
  const { mailbox_messages, mailbox_bytes } = LIMITS;
  return new OrcrError(
    "mailbox_full",
    `${path} is busy, and its mailbox holds at most ${mailbox_messages} unread messages and ${mailbox_bytes} bytes.`,
    { hint: "Pass --wait DURATION to wait for room.", details: { mailbox_messages, mailbox_bytes } },
  );
}
