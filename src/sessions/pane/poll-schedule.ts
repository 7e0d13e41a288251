/** `fast` is for while orcr waits for a place to type, `slow` for a turn under way, `slowest` for a host that fails. */
const INTERVALS_MS = { fast: 20, slow: 1000, slowest: 15_000 };
const SLOWEST_EAGER_MS = 400;

/** When to read the screen next. It has to be polled, since no host says when it has changed. */
export class PollSchedule {
  private nextAt = 0;
  private intervalMs = INTERVALS_MS.fast;

  get msToNext(): number {
    return Math.max(this.nextAt - performance.now(), 0);
  }

  /** A message that is waiting to be typed cuts a slow interval short. */
  isDue(hasMessage: boolean): boolean {
    return this.msToNext === 0 || (hasMessage && this.intervalMs >= INTERVALS_MS.slow);
  }

  reset(rate: keyof typeof INTERVALS_MS): void {
    this.wait(INTERVALS_MS[rate]);
  }

  slowDown({ eager }: { eager: boolean }): void {
    this.wait(Math.min(this.intervalMs * 1.5, eager ? SLOWEST_EAGER_MS : INTERVALS_MS.slowest));
  }

  private wait(ms: number): void {
    this.intervalMs = ms;
    this.nextAt = performance.now() + ms;
  }
}
