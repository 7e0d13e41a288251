// While this process waits for the store's lock it reads nothing from other programs. Such a standstill must not count
// against their timeouts, so those use a clock that leaves it out.
let stoodStillMs = 0;

export function noteStandstill(ms: number): void {
  stoodStillMs += ms;
}

/** The monotonic clock, less this process's standstills. */
export function activeNow(): number {
  return performance.now() - stoodStillMs;
}

/** Like setTimeout, but by `activeNow`. Returns a function that cancels it. */
export function setActiveTimeout(ms: number, act: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = (delayMs: number, before = stoodStillMs): void => {
    timer = setTimeout(() => (stoodStillMs > before ? arm(Math.min(stoodStillMs - before, delayMs)) : act()), delayMs);
  };
  arm(ms);
  return () => clearTimeout(timer);
}

/** Blocks the whole process, for code that can't await. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Whether the promise settled within `ms`. Leaves no timer behind. */
export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = setActiveTimeout(ms, () => resolve(false));
    const settled = (): void => {
      cancel();
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

export function isoTime(epochMs: number): string;
export function isoTime(epochMs: number | null): string | null;
export function isoTime(epochMs: number | null): string | null {
  return epochMs === null ? null : new Date(epochMs).toISOString();
}

/** Gives the pauses for a polling loop. Each is twice the last, up to `longestMs`. */
export function backOff(firstMs: number, longestMs: number): () => number {
  let polls = 0;
  return () => Math.min(firstMs * 2 ** polls++, longestMs);
}

/** Gives the time left until a wall-clock deadline, in a way that setting the clock back does not extend. */
export class Countdown {
  /** For each deadline, what the monotonic clock will read then, as first worked out. */
  private readonly anchors = new Map<number, number>();

  /** The milliseconds left by whichever clock gets there first: the monotonic one stands still in a suspend. */
  until(epochMs: number): number {
    const [left, now] = [epochMs - Date.now(), performance.now()];
    const anchor = this.anchors.get(epochMs) ?? now + left;
    this.anchors.set(epochMs, anchor);
    return Math.min(left, anchor - now);
  }
}
