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
