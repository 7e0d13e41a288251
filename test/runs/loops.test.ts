import { expect, test } from "vitest";
import { at, createRunWorld, killEverything } from "../support/runs.js";

test("the alarm fires loops with no further command, and a single time leaves no process behind", async () => {
  const world = await createRunWorld();
  await world.ok("loop create often", "* * * * * *", "--", "sh", "-c", "echo x >> often");
  await expect.poll(() => world.exists("often") && world.read("often")).toMatch(/^x\nx\n/);
  await world.ok("loop rm often");
  await world.ok("loop create once --once-at 500ms -- touch once");
  await expect.poll(() => world.exists("once")).toBe(true);
  await expect.poll(world.processes).toEqual([]);
  expect(await world.loop("once")).toMatchObject({ status: "ended", last_run: { status: "completed" } });
  await world.fails("invalid_state", "loop resume once");
  await world.ok("loop create once --once-at 1h -- true");
});

test("a due time fires once however many ticks race, and downtime costs one catch-up run", async () => {
  const world = await createRunWorld();
  // With a queue, a second firing would not be hidden as an overlap.
  await world.createDaily("l --overlap queue -- sh -c", "echo x >> count");
  expect(await world.tickAt("2071-01-01T08:58Z")).toEqual([]);
  for (const time of ["2071-01-01T09:00Z", "2071-01-20T15:00Z"]) {
    const started = await Promise.all([1, 2, 3, 4, 5].map(() => world.tickAt(time)));
    expect(started.flat()).toHaveLength(1);
    await world.ok("workflow wait l");
    await killEverything(world);
  }
  expect(world.read("count")).toBe("x\nx\n");
  expect(await world.loop("l")).toMatchObject({
    next_at: "2071-01-21T09:00:00.000Z",
    skipped: 0,
    last_run: { due_at: "2071-01-02T09:00:00.000Z" },
  });
});

test("after a restart any verb sets the alarm again, which catches up", async () => {
  const world = await createRunWorld();
  await world.ok("loop create l --once-at 2020-01-01T00:01Z -- touch ran", at(world, "2020-01-01T00:00Z"));
  await killEverything(world);
  expect(world.exists("ran")).toBe(false);
  await world.ok("agent ls");
  await expect.poll(() => world.exists("ran")).toBe(true);
});

test.each([
  // 02:30 does not exist, so the run comes as the clocks jump.
  ["forward", "2071-03-29", ["00:30", "01:00", "01:30"], "01:00", "2071-03-30T00:30:00.000Z"],
  // 02:30 comes twice.
  ["back", "2071-10-25", ["00:29", "00:30", "01:30"], "00:30", "2071-10-26T01:30:00.000Z"],
])("a daily loop fires once on the night that the clocks go %s", async (_way, day, ticks, fired, next) => {
  const world = await createRunWorld();
  const flags = "--tz Europe/Berlin --overlap queue -- true".split(" ");
  await world.ok("loop create l", "30 2 * * *", ...flags, at(world, `${day}T00:00Z`));
  for (const time of ticks) expect(await world.tickAt(`${day}T${time}Z`)).toHaveLength(time === fired ? 1 : 0);
  expect((await world.loop("l")).next_at).toBe(next);
});

test("a time that meets a run is skipped, or with --overlap queue waits for it, one deep", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  const script = `cd "$ORCR_LOOP_DATA_DIR"; echo begin >> seen; ${gate.line}; echo end >> seen`;
  const [skip, queue] = [
    await world.createDaily("skip -- sh -c", script),
    await world.createDaily("queue --overlap queue -- sh -c", script),
  ];
  await world.tickAt("2071-01-01T09:00Z");
  await expect.poll(() => [skip, queue].every(({ data_dir }) => world.exists(`${data_dir}/seen`))).toBe(true);
  expect(await world.tickAt("2071-01-02T09:00Z")).toEqual([expect.stringMatching(/^queue\//)]);
  expect(await world.tickAt("2071-01-03T09:00Z")).toEqual([]);
  expect((await world.ok("loop ls")).loops).toMatchObject([
    { name: "queue", skipped: 1, last_run: { status: "queued" } },
    { name: "skip", skipped: 2, last_run: { status: "running" } },
  ]);
  gate.open();
  for (const name of ["skip", "queue"]) await world.ok("workflow wait", name);
  expect(world.read(`${skip.data_dir}/seen`)).toBe("begin\nend\n");
  expect(world.read(`${queue.data_dir}/seen`)).toBe("begin\nend\nbegin\nend\n");
});

test("a run that a restart cut is no overlap", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  await world.createDaily("l -- sh -c", gate.line);
  await world.tickAt("2071-01-01T09:00Z");
  await gate.reached();
  await killEverything(world);
  gate.open();
  expect(await world.tickAt("2071-01-02T09:00Z")).toHaveLength(1);
  await world.ok("workflow wait l");
  expect((await world.ok("loop run ls l")).runs).toMatchObject([{ status: "completed" }, { status: "lost" }]);
});

test("a run has no parent, the cwd and environment of its loop's creation, and the env file as it is now", async () => {
  const world = await createRunWorld();
  await world.ok("agent ask --path team/lead --gc never --permissions bypass hello");
  const { env: lead } = await world.as("team/lead");
  world.write("sub/keys.env", "WORDS=old");
  const show = 'echo "$ORCR_PATH,$ORCR_PARENT_ID,$PWD,$MINE,$WORDS,$GH_PAT,$TICKER,$ORCR_LOOP_DATA_DIR"';
  const descend = `orcr agent ask '@sh orcr agent ask "@sh printenv ORCR_LOOP_DATA_DIR" | jq -r .result.text'`;
  const { loop } = await world.ok(
    "loop create l @yearly --env-file keys.env -- sh -c",
    `${show}; ${descend} | jq -r .result.text`,
    { cwd: "sub", env: { ...lead, MINE: "kept", WORDS: "shadowed" } },
  );
  expect(loop.data_dir).toBe(`${world.orcrHome}/data/l`);
  world.write(
    "sub/keys.env",
    '\ufeff# Rotated\r\nexport WORDS="new\r\nlong\r\none" # today\r\n\r\nORCR_PATH=other\r\nGH_PAT=pat-0f-the-file\r\n',
  );
  const { env: clock } = at(world, loop.next_at);
  const [path] = (await world.ok("tick", { env: { ...clock, ...lead, MINE: "other", TICKER: "leak" } })).started;
  const { run, stdout } = await world.ok("workflow wait l");
  expect(run).toMatchObject({ path, parent_id: null });
  expect(stdout).toBe(`${path},,${world.cwd}/sub,kept,new\nlong\none,[GH_PAT],,${loop.data_dir}\n${loop.data_dir}\n`);

  await world.sh("rm sub/keys.env");
  expect((await world.fails("run_failed", "loop run start l --wait 1m")).error.message).toContain("keys.env");
});

test("on a pane host a run's agents are in the loop's workspace", async () => {
  const world = await createRunWorld();
  const prompt = `@sh tmux -S "$(find "$ORCR_HOME" -type s)" list-sessions -F '#{session_name}'`;
  await world.createDaily("nightly -- orcr agent ask --host tmux", prompt);
  const { stdout } = await world.ok("loop run start nightly --wait 1m");
  expect(JSON.parse(stdout).result.text).toBe("nightly");
});
