import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { MAIN } from "../../contract/path.js";
import { isLocked, takeLock } from "../../os/lock.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Call } from "../call.js";
import { isAncestor } from "../lineage.js";
import { matchTarget, namesMain, targetMatcher } from "../targets.js";
import { transition } from "../transition.js";
import { setInputState } from "../turns/inputs.js";
import { beginWaitNow } from "../waits/record.js";
import { until, type WaitEnd } from "../waits/until.js";
import { ROOT_MAIL_MS } from "./mailbox.js";

interface Reading {
  /** Only the mail of these senders. */
  pattern: string | undefined;
  peek: boolean;
  waitMs: number;
}

/** Waits for the caller's unread mail. It counts as read only once the envelope is out. */
export async function readInbox(call: Call, reading: Reading): Promise<{ end: WaitEnd; letters: InputRow[] }> {
  const { runtime, caller, signal } = call;
  const { pattern, peek, waitMs } = reading;
  const isWanted = senderMatcher(call, pattern);
  const available = (): InputRow[] =>
    runtime.store.inputs
      .unread(caller.agent?.id ?? null)
      .filter((letter) => caller.agent !== null || letter.created_at > Date.now() - ROOT_MAIL_MS)
      .filter(isWanted)
      .filter((letter) => letter.reader === null || !isLocked(runtime.home.lockFile(letter.reader)));

  let letters: InputRow[] = [];
  const look = (): boolean => {
    letters = available();
    if (letters.length > 0 && !peek) letters = reserve(call, available);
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

function senderMatcher(call: Call, pattern: string | undefined): (letter: InputRow) => boolean {
  if (pattern === undefined) return () => true;
  if (namesMain(pattern)) return ({ sender }) => sender === MAIN;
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
function reserve({ runtime, afterReport }: Call, available: () => InputRow[]): InputRow[] {
  const { home, store } = runtime;
  const reader = randomUUID();
  return transition(runtime, () => {
    const letters = available();
    const lock = takeLock(home.lockFile(reader), 0);
    afterReport((received) => {
      try {
        if (received) markRead(runtime, letters);
      } finally {
        rmSync(home.lockFile(reader), { force: true });
        lock?.release();
      }
    });
    for (const letter of letters) {
      if (letter.reader !== null) rmSync(home.lockFile(letter.reader), { force: true });
      store.inputs.update(letter, { reader });
    }
    return letters;
  });
}

function markRead(runtime: Call["runtime"], letters: InputRow[]): void {
  transition(runtime, (tx) => {
    for (const { id } of letters) {
      const letter = tx.store.inputs.find(id);
      if (letter?.state === "pending" && letter.turn_id === null) setInputState(tx, letter, "read");
    }
  });
}
