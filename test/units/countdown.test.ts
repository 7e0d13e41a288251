import { expect, onTestFinished, test, vi } from "vitest";
import { Countdown } from "../../src/os/time.js";

const HOUR = 3_600_000;

test("a deadline comes on time when the wall clock is set back, and at once when that has passed it", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const countdown = new Countdown();
  const first = Date.now() + 1000;
  expect(countdown.until(first)).toBe(1000);

  vi.setSystemTime(Date.now() - HOUR);
  vi.advanceTimersByTime(400);
  const second = Date.now() + 5000;
  expect([countdown.until(first), countdown.until(second)]).toEqual([600, 5000]);

  vi.setSystemTime(Date.now() + 2 * HOUR);
  expect(countdown.until(second)).toBeLessThan(0);
});
