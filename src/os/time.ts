/** Whether the promise settled within `ms`. Leaves no timer behind. */
export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    const settled = (): void => {
      clearTimeout(timer);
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
