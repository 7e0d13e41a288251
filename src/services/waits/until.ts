import { listen } from "../../os/locks/bell.js";
import { isStoreLocked } from "../../store/database.js";
import type { Runtime } from "../runtime/runtime.js";
import { sweep } from "../sweep/sweep.js";

const CHECK_MS = 1000;
/** Longer than a runner takes to give up on its provider, plus a sweep to give up on the runner. */
export const STOP_WAIT_MS = 15000;

export interface WaitLimits {
  /** Null waits without limit. */
  waitMs: number | null;
  signal?: AbortSignal;
  /** A bell to wake for, besides the store's. */
  bell?: string;
}

export type WaitEnd = "done" | "timeout" | "aborted";

/** Waits until `done`, which reads the store, says so. It is asked at once, after every commit, and each second. */
export async function until(
  runtime: Runtime,
  done: () => boolean,
  { waitMs, signal, bell }: WaitLimits,
): Promise<WaitEnd> {
  // Listening to the bell would take a tenth of a read verb's time.
  if (done()) return "done";
  if (waitMs === 0) return signal?.aborted ? "aborted" : "timeout";
  const deadline = performance.now() + (waitMs ?? Number.POSITIVE_INFINITY);
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const finish = (report: () => void): void => {
      unsubscribe();
      unlisten?.();
      clearTimeout(timer);
      signal?.removeEventListener("abort", check);
      report();
    };
    const fail = (thrown: unknown): void => finish(() => reject(thrown));
    const check = (): void => {
      try {
        const left = deadline - performance.now();
        const end = done() ? "done" : signal?.aborted ? "aborted" : left <= 0 ? "timeout" : null;
        clearTimeout(timer);
        if (end) finish(() => resolve(end));
        else if (left < 2 * CHECK_MS) timer = setTimeout(check, left);
      } catch (thrown) {
        fail(thrown);
      }
    };
    const unsubscribe = subscribe(runtime, { check, fail });
    const unlisten = bell === undefined ? null : listen(bell, check);
    signal?.addEventListener("abort", check);
    check();
  });
}

interface Waiter {
  check(): void;
  fail(thrown: unknown): void;
}

const listening = new WeakMap<Runtime, { waiters: Set<Waiter>; stop(): void }>();

/** All the waits of one process share one watch on the bell, and one sweep a second. */
function subscribe(runtime: Runtime, waiter: Waiter): () => void {
  const waiters = listening.get(runtime)?.waiters ?? new Set();
  const stop = listening.get(runtime)?.stop ?? startListening(runtime, waiters);
  listening.set(runtime, { waiters: waiters.add(waiter), stop });
  return () => {
    if (!waiters.delete(waiter) || waiters.size > 0) return;
    stop();
    listening.delete(runtime);
  };
}

function startListening(runtime: Runtime, waiters: Set<Waiter>): () => void {
  const checkAll = (): void => {
    for (const waiter of waiters) waiter.check();
  };
  const unlisten = listen(runtime.home.bell, checkAll);
  const interval = setInterval(() => {
    checkAll();
    sweep(runtime).catch((thrown: unknown) => {
      // A later sweep makes the repair, once the store is free.
      if (!isStoreLocked(thrown)) for (const waiter of waiters) waiter.fail(thrown);
    });
  }, CHECK_MS);
  return () => {
    unlisten();
    clearInterval(interval);
  };
}
