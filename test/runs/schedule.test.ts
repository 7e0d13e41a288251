import fc from "fast-check";
import { expect, test } from "vitest";
import { nextTime } from "../../src/services/runs/schedule.js";
import { runs } from "../support/seeds.js";

const [MINUTE, DAY] = [60_000, 86_400_000];

/** With changes at midnight, by half an hour, and on both sides of Greenwich and of the equator. */
const CHANGES = [
  ["Europe/Berlin", "2025-03-30", "2025-10-26"],
  ["America/New_York", "2025-03-09", "2025-11-02"],
  ["America/Santiago", "2025-04-06", "2025-09-07"],
  ["Australia/Lord_Howe", "2025-04-06", "2025-10-05"],
].flatMap(([tz, ...days]) => days.map((day) => ({ tz, change: Date.parse(day) })));

test("a daily time comes once each day across a change of the clocks, however late each tick is", () => {
  const cases = fc.record({
    place: fc.constantFrom(...CHANGES),
    hour: fc.constantFrom(23, 0, 1, 2, 3),
    minute: fc.constantFrom(0, 15, 30, 45),
    lateness: fc.constantFrom(0, 20, 45, 60, 90),
  });
  const property = fc.property(cases, ({ place: { tz, change }, hour, minute, lateness }) => {
    const schedule = { cron: `${minute} ${hour} * * *`, once_at: null, tz };
    let due = nextTime(schedule, change - 2 * DAY) as number;
    for (let day = 0; day < 3; day++) {
      const next = nextTime(schedule, due + lateness * MINUTE) as number;
      expect(Math.abs(next - due - DAY)).toBeLessThanOrEqual(60 * MINUTE);
      due = next;
    }
  });
  fc.assert(property, runs(200));
});
