import { expect, test } from "vitest";
import { at, createRunWorld } from "../../support/runs.js";

test("it schedules a command, and warns that no scheduler would carry it over a restart", async () => {
  const world = await createRunWorld();
  const { envelope, result } = await world.orcr(
    "loop create triage",
    "0 9 * * mon-fri",
    ..."--tz Europe/Berlin --timeout 1h -- echo hello".split(" "),
    at(world, "2071-01-03T00:00Z"),
  );
  await world.golden("loop/create.json", envelope);
  expect(result.loop.next_at).toBe("2071-01-05T08:00:00.000Z");
  await world.fails("path_in_use", "loop create triage @daily -- true");
});

test("--once-at takes a time in the zone or with an offset, and the default zone is the machine's", async () => {
  const world = await createRunWorld({ env: { TZ: "Asia/Tokyo" } });
  const onceAt = async (name: string, time: string) =>
    (await world.ok(`loop create ${name} --once-at`, time, "--", "true")).loop;
  expect(await onceAt("a", "2071-05-01 09:00")).toMatchObject({
    tz: "Asia/Tokyo",
    next_at: "2071-05-01T00:00:00.000Z",
  });
  expect(await onceAt("b", "2071-05-01T09:00-05:00")).toMatchObject({ next_at: "2071-05-01T14:00:00.000Z" });
});

test("a schedule, a command or an env file that can't work is refused, and makes no loop", async () => {
  const world = await createRunWorld();
  world.write("dos.env", "A=1\nset KEY=s3cret\n");
  const refusals = [
    [["61 * * * *"], "Can't use the cron expression"],
    [["0 0 30 2 *"], "never due"],
    [["2071-05-01T09:00"], "not a cron expression"],
    [["@daily", "--tz", "Berlin"], "not a time zone"],
    [["--once-at", "2071-02-30T09:00"], "not a time"],
    [["--once-at", "2020-01-01T09:00"], "has passed"],
    [["@daily", "--env-file", "dos.env"], "Line 2 of"],
    [["@daily", "--env-file", "/dev/null"], "not a regular file"],
  ] as const;
  for (const [words, message] of refusals)
    expect((await world.fails("invalid_input", "loop create l", ...words, "--", "true")).error.message).toContain(
      message,
    );
  await world.fails("invalid_input", "loop create l @daily -- no-such-program");
  await world.fails("usage", "loop create l -- true");
  await world.fails("usage", "loop create l @daily --once-at 1h -- true");
  expect((await world.ok("loop ls")).loops).toEqual([]);
});
