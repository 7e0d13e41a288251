// A process that waits for the store stands still, and reads nothing. That time is held against no other program.
let stoodStillMs = 0;

export function noteStandstill(ms: number): void {
  stoodStillMs += ms;
}

/** The monotonic clock, less this process's standstills. */
export function activeNow(): number {
  return performance.now() - stoodStillMs;
}

/** Acts after `ms` by that clock. Returns what calls it off. */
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
    const callOff = setActiveTimeout(ms, () => resolve(false));
    const settled = (): void => {
      callOff();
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

/** Gives the pauses between looks at something that sends no signal. Each is twice the last, up to `longestMs`. */
export function backOff(firstMs: number, longestMs: number): () => number {
  let looks = 0;
  return () => Math.min(firstMs * 2 ** looks++, longestMs);
}
