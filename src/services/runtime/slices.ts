import { setTimeout as sleep } from "node:timers/promises";
import type { Tx } from "../../core/transaction/tx.js";
import { sleepSync } from "../../os/time.js";
import { transition } from "./dispatch.js";
import type { Runtime } from "./runtime.js";

// SQLite's writers don't queue. They try again after about half as long as they have waited, and after 100 ms at most.
// So a change that takes many transactions leaves the store free after each for a little longer than that.

const SHORTEST_GAP_MS = 10;
const LONGEST_GAP_MS = 110;
/** How many items a transaction takes when each is a row or two. */
const ROWS_AT_ONCE = 500;

/**
 * Runs `slice` in one transaction after another, until it returns false. The first runs at once. All processes keep to
 * the same gaps, or two such changes would fill each other's.
 */
export async function inSlices(runtime: Runtime, slice: (tx: Tx) => boolean, between?: () => void): Promise<void> {
  const { meta } = runtime.store;
  const gapLeft = (): number => {
    const left = (meta.get("gap_until") ?? 0) - Date.now();
    // A longer one means that the clock was set back.
    return left > LONGEST_GAP_MS ? 0 : left;
  };
  let gapMs = 0;
  const run = (tx: Tx): boolean => {
    const more = slice(tx);
    gapMs = gapAfter(tx);
    if (more) meta.set("gap_until", Date.now() + gapMs);
    return more;
  };
  for (let more = transition(runtime, run); ; more = transition(runtime, (tx) => gapLeft() > 0 || run(tx))) {
    // Its own gap begins only now, since the commit took time too.
    const gap = more ? sleep(gapMs) : null;
    between?.();
    if (!gap) return;
    await gap;
    await sleep(Math.max(gapLeft(), 0));
  }
}

/** For light work that can't be awaited. It blocks during the gaps, which are short. */
export function inBatches<Item>(runtime: Runtime, items: Item[], change: (tx: Tx, batch: Item[]) => void): void {
  for (let at = 0, gapMs = 0; at < items.length; at += ROWS_AT_ONCE) {
    if (gapMs > 0) sleepSync(gapMs);
    gapMs = transition(runtime, (tx) => {
      change(tx, items.slice(at, at + ROWS_AT_ONCE));
      return gapAfter(tx);
    });
  }
}

function gapAfter({ now }: Tx): number {
  return Math.min(Math.max(Date.now() - now, 0) / 2 + SHORTEST_GAP_MS, LONGEST_GAP_MS);
}
