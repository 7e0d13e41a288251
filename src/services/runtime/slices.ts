import { setTimeout as sleep } from "node:timers/promises";
import type { Event, EventType, Result } from "../../core/apply.js";
import { sleepSync } from "../../os/time.js";
import { EAGER_STEP_MS } from "../../store/database.js";
import { applyNow, commit, dispatch } from "./dispatch.js";
import { type Runtime, writable } from "./runtime.js";

// A change that is too large for one transaction is made in slices. After each the store is left free for longer than
// a waiting writer sleeps between two tries.

const GAP_MS = EAGER_STEP_MS + 2;
/** A slice notes the end of its gap before it commits, which takes time too. */
const NOTED_GAP_MS = 2 * GAP_MS;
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
    return left > NOTED_GAP_MS ? 0 : Math.max(left, 0);
  };
  for (let first = true; ; first = false) {
    const { more } = commit(runtime, () =>
      db.write(() => {
        if (!first && gapLeft() > 0) return { effects: [], more: true };
        const { result, effects } = applyNow(runtime, next());
        const more = take(result);
        if (more) meta.set("gap_until", Date.now() + NOTED_GAP_MS);
        return { effects, more };
      }),
    );
    if (!more) return;
    await sleep(Math.max(GAP_MS, gapLeft()));
  }
}

/** For light work that can't be awaited. It blocks during the gaps, which are short. */
export function inBatches<Item, Type extends EventType>(
  runtime: Runtime,
  items: Item[],
  eventFor: (batch: Item[]) => Event<Type>,
): Result<Type>[] {
  const results: Result<Type>[] = [];
  for (let at = 0; at < items.length; at += ROWS_AT_ONCE) {
    if (at > 0) sleepSync(GAP_MS);
    results.push(dispatch(runtime, eventFor(items.slice(at, at + ROWS_AT_ONCE))));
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
