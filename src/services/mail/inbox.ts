import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { lettersOfStep, recordReading, stepOfReading } from "../../core/keys/readings.js";
import type { Caller } from "../../core/rights/caller.js";
import { isAncestor } from "../../core/rights/lineage.js";
import type { Tx } from "../../core/transaction/tx.js";
import { setInputState } from "../../core/turns/inputs.js";
import { ROOT_MAIL_MS } from "../../core/turns/mailbox.js";
import { isLocked, takeLock } from "../../os/lock.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Store } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import { transition } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { inBatches } from "../runtime/slices.js";
import { matchTarget, namesMain, resolveMain, targetMatcher } from "../views/targets.js";
import { beginWaitNow } from "../waits/open-wait.js";
import { until, type WaitEnd } from "../waits/until.js";

interface Reading {
  /** Only the mail of these senders. */
  pattern: string | undefined;
  peek: boolean;
  waitMs: number;
}

interface Found {
  end: WaitEnd;
  letters: InputRow[];
}

/** Waits for the caller's unread mail. It counts as read only once the envelope is out. */
export async function readInbox(call: Call, reading: Reading): Promise<Found & { replayed: boolean }> {
  const { pattern, peek } = reading;
  const isWanted = senderMatcher(call, pattern);
  const step = stepOfReading(call, pattern, peek);
  const earlier = step && lettersOfStep(call, step);
  if (earlier) return { end: earlier.length > 0 ? "done" : "timeout", letters: earlier, replayed: true };
  const { end, letters } = await awaitLetters(call, reading, isWanted);
  const read = peek ? [] : letters;
  const done = end === "aborted" ? null : step;
  call.afterReport((received) => {
    if (!received) return;
    // The step comes first, so that after a crash in between a letter is read twice, and none is lost.
    if (done) transition(call.runtime, (tx) => recordReading(tx, done, letters));
    inBatches(call.runtime, read, (tx, batch) => {
      for (const { id } of batch) markRead(tx, call.caller, id);
    });
  });
  return { end, letters, replayed: false };
}

async function awaitLetters(call: Call, reading: Reading, isWanted: (letter: InputRow) => boolean): Promise<Found> {
  const { runtime, caller, signal } = call;
  const { pattern, peek, waitMs } = reading;
  let letters: InputRow[] = [];
  const look = (): boolean => {
    letters = unreadBy(runtime.store, caller)
      .filter(isWanted)
      .filter((letter) => letter.reader === null || !isLocked(runtime.home.lockFile(letter.reader)));
    if (letters.length > 0 && !peek) letters = reserve(call, letters);
    return letters.length > 0;
  };
  if (look()) return { end: "done", letters };
  const senders = waitMs > 0 ? likelySenders(call, pattern).map(({ id }) => id) : [];
  const ancestors = senders.filter((id) => isAncestor(runtime.store, caller, id));
  const others = senders.filter((id) => !ancestors.includes(id));
  beginWaitNow(call, ancestors, { forMail: true });
  beginWaitNow(call, others, { forMail: true, tree: true });
  const end = await until(runtime, look, { waitMs, signal });
  return { end, letters };
}

/**
 * Oldest first. What a run has left unread when it ends can be read by the nearest live run above it, or else by the
 * root caller. It is still news to the run itself, should that be resumed.
 */
function unreadBy(store: Store, { agent, node }: Caller): InputRow[] {
  const { inputs, nodes } = store;
  if (agent) return inputs.unread(agent.id);
  const heirOf = (id: string): NodeRow | undefined =>
    nodes.ancestorsOf(nodes.get(id)).find(({ kind, ended_at }) => kind === "run" && ended_at === null);
  return store.db.snapshot(() => {
    const own = node ? inputs.unreadByRun(node.id) : inputs.unreadByRoot(Date.now() - ROOT_MAIL_MS);
    const ended = inputs.endedMailboxes().filter((id) => id !== node?.id && heirOf(id)?.id === node?.id);
    const left = ended.flatMap((id) => inputs.unreadByRun(id)).filter(({ state }) => state === "pending");
    return [...own, ...left].sort((a, b) => a.id - b.id);
  });
}

function senderMatcher(call: Call, pattern: string | undefined): (letter: InputRow) => boolean {
  if (pattern === undefined) return () => true;
  if (namesMain(pattern)) {
    const main = resolveMain(call, pattern)?.id ?? null;
    return ({ sender_id }) => sender_id === main;
  }
  const matches = targetMatcher(call, pattern);
  return ({ sender, sender_id }) => matches({ id: sender_id, path: sender });
}

/** They may need the caller's slot to get to writing. */
function likelySenders(call: Call, pattern: string | undefined): NodeRow[] {
  const { node } = call.caller;
  const { nodes } = call.runtime.store;
  if (!node) return [];
  const senders =
    pattern === undefined ? [...nodes.childrenOf(node.id), nodes.parentOf(node)] : matchTarget(call, pattern);
  return senders.filter((sender): sender is NodeRow => sender?.ended_at === null);
}

/** Keeps the letters from other readers for as long as this process lives, so that a crash loses none. */
function reserve({ runtime, afterReport }: Call, letters: InputRow[]): InputRow[] {
  const { home, store } = runtime;
  const reader = randomUUID();
  refuseInSandbox(runtime);
  const lock = takeLock(home.lockFile(reader), 0);
  afterReport(() => {
    rmSync(home.lockFile(reader), { force: true });
    lock?.release();
  });
  const reserved: InputRow[] = [];
  inBatches(runtime, letters, (_tx, batch) => {
    // One that has changed meanwhile was taken by another reader, or by a turn.
    for (const letter of batch.filter((seen) => isDeepStrictEqual(store.inputs.find(seen.id), seen))) {
      if (letter.reader !== null) rmSync(home.lockFile(letter.reader), { force: true });
      store.inputs.update(letter, { reader });
      reserved.push(letter);
    }
  });
  return reserved;
}

function markRead(tx: Tx, { node }: Caller, id: number): void {
  const letter = tx.store.inputs.find(id);
  if (letter?.mailbox_id && letter.mailbox_id === node?.id) setInputState(tx, letter, "read", { read_by_run: true });
  else if (letter?.state === "pending" && letter.turn_id === null) setInputState(tx, letter, "read");
}
