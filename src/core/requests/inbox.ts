import { isDeepStrictEqual } from "node:util";
import type { InputRow } from "../../store/inputs.js";
import type { KeyRow } from "../../store/keys.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import type { Caller } from "../rights/caller.js";
import { resumeCollection } from "../scheduling/gc.js";
import type { Tx } from "../transaction/tx.js";
import { setInputState } from "../turns/inputs.js";
import { ROOT_MAIL_MS } from "../turns/mailbox.js";

// `orcr inbox` reserves letters, prints them, and only then marks them as read. In a run each call is also a step, which
// keeps the letters that it handed over.

/**
 * Oldest first. What a run has left unread when it ends can be read by the nearest live run above it, or else by the
 * root caller. It is still unread for the run itself, should that be resumed.
 */
export function unreadBy({ inputs, nodes }: StoreReader, { agent, node }: Caller, now: number): InputRow[] {
  if (agent) return inputs.unread(agent.id);
  const heirOf = (id: string): NodeRow | undefined =>
    nodes.ancestorsOf(nodes.get(id)).find(({ kind, ended_at }) => kind === "run" && ended_at === null);
  const own = node ? inputs.unreadByRun(node.id) : inputs.unreadByRoot(now - ROOT_MAIL_MS);
  const ended = inputs.endedMailboxes().filter((id) => id !== node?.id && heirOf(id)?.id === node?.id);
  const left = ended.flatMap((id) => inputs.unreadByRun(id)).filter(({ state }) => state === "pending");
  return [...own, ...left].sort((a, b) => a.id - b.id);
}

/** Keeps the letters from other readers while the lock `reader` is held, and returns those that it got. */
export function reserveMail(
  { store, effects }: Tx,
  { letters, reader }: { letters: InputRow[]; reader: string },
): InputRow[] {
  // One that has changed meanwhile was taken by another reader, or by a turn.
  const free = letters.filter((seen) => isDeepStrictEqual(store.inputs.find(seen.id), seen));
  for (const letter of free) if (letter.reader !== null) effects.push({ type: "RemoveLock", token: letter.reader });
  return free.map((letter) => store.inputs.update(letter, { reader }));
}

export function markRead(tx: Tx, { caller: { node }, letters }: { caller: Caller; letters: InputRow[] }): void {
  for (const letter of letters.flatMap(({ id }) => tx.store.inputs.find(id) ?? [])) {
    if (letter.mailbox_id && letter.mailbox_id === node?.id) setInputState(tx, letter, "read", { read_by_run: true });
    else if (letter.state === "pending" && letter.turn_id === null) setInputState(tx, letter, "read");
  }
  if (node) resumeCollection(tx, node.id);
}

/**
 * What the step read in an earlier execution, or null if it is to look for itself. One that found nothing looks again
 * if the run got no further, since the run may have stopped for want of that very mail.
 */
export function lettersOfStep(store: StoreReader, step: KeyRow): InputRow[] | null {
  if (step.letter_ids === null) return null;
  if (step.letter_ids.length === 0 && !store.keys.anyAheadOf(step)) return null;
  return step.letter_ids.flatMap((id) => store.inputs.find(id) ?? []);
}

export function recordReading({ store }: Tx, { step, letters }: { step: KeyRow; letters: InputRow[] }): void {
  const current = store.keys.lookUp(step.scope, step.key);
  if (current) store.keys.save({ ...current, letter_ids: letters.map(({ id }) => id) });
}
