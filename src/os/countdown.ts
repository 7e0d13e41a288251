/** Counts down to times of the wall clock, which may be set back meanwhile. */
export class Countdown {
  /** For each time, the monotonic clock's reading at which it was first expected. */
  private readonly anchors = new Map<number, number>();

  /** The milliseconds left by whichever clock gets there first: the monotonic one stands still in a suspend. */
  until(epochMs: number): number {
    const [left, now] = [epochMs - Date.now(), performance.now()];
    const anchor = this.anchors.get(epochMs) ?? now + left;
    this.anchors.set(epochMs, anchor);
    return Math.min(left, anchor - now);
  }
}
