import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Environment } from "../../os/environment.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import { hookDepthOf } from "../hooks/depth.js";
import { type Key, lookUpKey, recordKey } from "../keys/keys.js";
import { requireBudgetLeft } from "../limits/budgets.js";
import { type Caller, senderOf } from "../rights/caller.js";
import { isWindingDown, requireCallerLive } from "../rights/lineage.js";
import { conceal } from "../secrets/redaction.js";
import type { Tx } from "../transaction/tx.js";
import { post, startMailTurn } from "../turns/mailbox.js";
import { freePath, textToResend } from "./recovery.js";
import { type Reopening, reopenAgent } from "./reopen.js";

interface Sending {
  caller: Caller;
  /** An agent or a run. Null is the root caller. */
  to: NodeRow | null;
  text: string;
  raw: boolean;
  /** Whether it should join the running turn. */
  steer: boolean;
  key: Key | null;
  /** The caller's variables. Its secrets among them are kept out of the store. */
  env: Environment;
  /** Set if it goes to an agent, which may have ended. */
  reopening: Omit<Reopening, "recover"> | null;
}

/** Stores a message, or finds the one that its key stands for. Null if the recipient's mailbox is full. */
export function sendMail(tx: Tx, sending: Sending): { id: number; replayed: boolean } | null {
  const { caller, to, key } = sending;
  const known = lookUpKey(tx.store, key)?.input_id;
  const text = known ? textToResend(tx, caller, tx.store.inputs.get(known), sending.text) : sending.text;
  if (text === null) {
    recordKey(tx, key);
    return { id: known as number, replayed: true };
  }
  if (!hasRoom(tx.store, to, text)) return null;
  const id = deliver(tx, { ...sending, text }, Boolean(known));
  recordKey(tx, key, { input_id: id });
  return { id, replayed: false };
}

/** Only a busy agent's mail piles up. Notices don't count, since they are never refused. */
export function hasRoom(store: StoreReader, to: NodeRow | null, text: string): boolean {
  const open = to && store.turns.openOf(to.id);
  if (!open || open.error) return true;
  const unread = store.inputs.unread(open.agent_id).filter((letter) => letter.kind === "mail");
  const bytes = unread.reduce((total, letter) => total + Buffer.byteLength(letter.text), Buffer.byteLength(text));
  return unread.length < LIMITS.mailbox_messages && bytes <= LIMITS.mailbox_bytes;
}

function deliver(tx: Tx, { caller, to, text, raw, steer, env, reopening }: Sending, recover: boolean): number {
  requireCallerLive(tx, caller.node);
  const letter = {
    kind: "mail",
    ...senderOf(caller),
    raw,
    traceparent: caller.traceparent,
    hook_depth: hookDepthOf(tx, caller),
  } as const;
  if (!to || !reopening) return post(tx, to, { ...letter, text });
  const agent = tx.store.agents.get(to.id);
  requireBudgetLeft(tx, agent);
  const open = tx.store.turns.openOf(agent.id);
  // A turn that met a limit or a bad login waits for no answer, so a message may take its place.
  if (open && !open.error) return post(tx, agent, { ...letter, text: conceal(tx, agent.id, text, env), steer });
  if (open || agent.ended_at !== null) {
    if (isWindingDown(tx.store, agent)) throw windingDown(agent);
    freePath(tx, caller, agent);
    reopenAgent(tx, agent, { ...reopening, recover });
  }
  const id = post(tx, agent, { ...letter, text: conceal(tx, agent.id, text, env) });
  startMailTurn(tx, agent);
  return id;
}

function windingDown({ path }: AgentRow): OrcrError {
  return new OrcrError("invalid_state", `${path} belongs to a run that is stopping, so it can start no turn.`, {
    hint: "Send it again once the run has stopped.",
    retryable: true,
  });
}
