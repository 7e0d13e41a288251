import { randomUUID } from "node:crypto";
import type { Wait } from "../../core/requests/waits.js";
import { takeLock } from "../../os/lock.js";
import type { Call } from "../runtime/call.js";
import { inBatches } from "../runtime/slices.js";
import { endWait } from "../sweep/sweep.js";

export interface WaitKind {
  /** The targets' descendants are awaited too, those yet to start included. */
  tree?: boolean;
  /** The wait can end while its targets work on, as one for a message does, so it is never refused as a deadlock. */
  forMail?: boolean;
}

/**
 * Opens a wait of the calling agent or run, with no targets yet. It ends once the envelope is out, or else by `end`.
 * The root caller's waits are not recorded.
 */
export function openWait(
  { runtime, caller, afterReport }: Call,
  { tree = false, forMail = false }: WaitKind = {},
): { wait: Wait | null; end(): void } {
  if (!caller.node || runtime.sandboxed) return { wait: null, end() {} };
  const id = randomUUID();
  const lock = takeLock(runtime.home.lockFile(id), 1000);
  let ended = false;
  const end = (): void => {
    if (ended) return;
    ended = true;
    try {
      endWait(runtime, id);
    } finally {
      lock?.release();
    }
  };
  afterReport(end);
  return { wait: { id, waiter_id: caller.node.id, tree, for_mail: forMail }, end };
}

/** Records that the caller waits for these nodes. Returns what ends the wait early. */
export function beginWait(call: Call, ids: string[], kind?: WaitKind): () => void {
  if (ids.length === 0) return () => {};
  const { wait, end } = openWait(call, kind);
  if (wait) inBatches(call.runtime, ids, (targetIds) => ({ type: "WaitBegan", wait, targetIds }));
  return end;
}
