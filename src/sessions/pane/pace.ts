const FIRST_MS = 20;
const SLOWEST_EAGER_MS = 400;
const RESTING_MS = 1000;
const SLOWEST_RESTING_MS = 15_000;

/**
 * When to read the screen next, since no host says when that has changed. It is eager while orcr waits for a place to
 * type. It rests while a turn is under way, when only a turn that has gone quiet is worth a look.
 */
export class Pace {
  private at = 0;
  private pause = FIRST_MS;

  get msToNextLook(): number {
    return Math.max(this.at - performance.now(), 0);
  }

  /** A message that is waiting to be typed cuts a rest short. */
  isDue(hasMessage: boolean): boolean {
    return this.msToNextLook === 0 || (hasMessage && this.pause >= RESTING_MS);
  }

  hurry(): void {
    this.set(FIRST_MS);
  }

  rest(): void {
    this.set(RESTING_MS);
  }

  restLong(): void {
    this.set(SLOWEST_RESTING_MS);
  }

  slowDown({ eager }: { eager: boolean }): void {
    this.set(Math.min(this.pause * 1.5, eager ? SLOWEST_EAGER_MS : SLOWEST_RESTING_MS));
  }

  private set(pause: number): void {
    this.pause = pause;
    this.at = performance.now() + pause;
  }
}
