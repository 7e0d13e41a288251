import { setTimeout as sleep } from "node:timers/promises";
import type { Event, EventType, Result } from "../../core/apply.js";
import { sleepSync } from "../../os/time.js";
import { applyNow, commit, dispatch } from "./dispatch.js";
import { type Runtime, writable } from "./runtime.js";

// A change that is too large for one transaction is made in slices. SQLite's writers don't queue: they try again after
// about half as long as they have waited, and after 100 ms at most. So the store is left free after each slice for a
// little longer than that.

const SHORTEST_GAP_MS = 10;
const LONGEST_GAP_MS = 110;
/** How many items a transaction takes when each is a row or two. */
const ROWS_AT_ONCE = 500;

/**
 * Dispatches the event that `next` gives, one transaction after another, for as long as `take` returns true for the
 * result. All processes keep to the same gaps, or two such changes would fill each other's.
 */
export async function inSlices<Type extends EventType>(
  runtime: Runtime,
  next: () => Event<Type>,
  take: (result: Result<Type>) => boolean,
): Promise<void> {
  const { db, meta } = writable(runtime);
  const gapLeft = (): number => {
    const left = (meta.get("gap_until") ?? 0) - Date.now();
    // A longer one means that the clock was set back.
    return left > LONGEST_GAP_MS ? 0 : Math.max(left, 0);
  };
  for (let first = true; ; first = false) {
    const { gapMs, more } = commit(runtime, () =>
      db.write(() => {
        if (!first && gapLeft() > 0) return { effects: [], gapMs: 0, more: true };
        const start = Date.now();
        const { result, effects } = applyNow(runtime, next());
        const [more, gapMs] = [take(result), gapSince(start)];
        if (more) meta.set("gap_until", Date.now() + gapMs);
        return { effects, gapMs, more };
      }),
    );
    if (!more) return;
    // Its own gap begins only now, since the commit took time too.
    await sleep(gapMs);
    await sleep(gapLeft());
  }
}

/** For light work that can't be awaited. It blocks during the gaps, which are short. */
export function inBatches<Item, Type extends EventType>(
  runtime: Runtime,
  items: Item[],
  eventFor: (batch: Item[]) => Event<Type>,
): Result<Type>[] {
  const results: Result<Type>[] = [];
  for (let at = 0, gapMs = 0; at < items.length; at += ROWS_AT_ONCE) {
    if (gapMs > 0) sleepSync(gapMs);
    const start = Date.now();
    results.push(dispatch(runtime, eventFor(items.slice(at, at + ROWS_AT_ONCE))));
    gapMs = gapSince(start);
  }
  return results;
}

/** Like `dispatch`, but resolves only when all that the event has added to the backlog is done too. */
export async function dispatchWhole<Type extends EventType>(
  runtime: Runtime,
  event: Event<Type>,
): Promise<Result<Type>> {
  const { result, job } = commit(runtime, () => applyNow(runtime, event));
  if (job !== null && runtime.store.backlog.next(job) !== null) await drainBacklog(runtime, job);
  return result;
}

/** Does this job and all later ones. Job 0 is the whole backlog. */
export function drainBacklog(runtime: Runtime, job: number): Promise<void> {
  return inSlices(
    runtime,
    () => ({ type: "BacklogContinued", job }),
    ({ more }) => more,
  );
}

/** How long ago a process last worked on the backlog and had more to do. */
export function msSinceBacklogWork({ store }: Runtime): number {
  return Math.abs(Date.now() - (store.meta.get("backlog_worked_at") ?? 0));
}

function gapSince(start: number): number {
  return Math.min(Math.max(Date.now() - start, 0) / 2 + SHORTEST_GAP_MS, LONGEST_GAP_MS);
}
