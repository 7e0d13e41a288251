import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { moment } from "../../src/verbs/shared/moment.js";

beforeEach(() => {
  vi.stubEnv("TZ", "Asia/Kolkata");
  vi.setSystemTime(Date.parse("2031-05-02T12:00Z"));
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test.for([
  ["90m", "2031-05-02T10:30Z"],
  ["1d12h", "2031-05-01T00:00Z"],
  ["2031-05-01", "2031-04-30T18:30Z"],
  ["2031-05-01T09:00", "2031-05-01T03:30Z"],
  ["2031-05-01 09:00:05", "2031-05-01T03:30:05Z"],
  ["2031-05-01T09:00:00.250Z", "2031-05-01T09:00:00.250Z"],
  ["2031-05-01T09:00-0200", "2031-05-01T11:00Z"],
] as const)("%s is %s", ([given, time]) => {
  expect(moment.parse(given)).toBe(Date.parse(time));
});

test.for(["", "2031", "1935000000", "-1h", "yesterday", "2031-02-30", "2031-05-01T25:00", "2031-05-01T09:00+99:00"])(
  "%j is refused",
  (given) => expect(moment.safeParse(given).error?.message).toContain("a duration ago such as 24h"),
);
