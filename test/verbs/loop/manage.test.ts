import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { at, createRunWorld } from "../../support/runs.js";
import { editStore, withStore } from "../../support/store.js";

test("a paused loop fires nothing, and once resumed makes up for nothing", async () => {
  const world = await createRunWorld();
  await world.createDaily("l -- true");
  await world.golden("loop/pause.json", (await world.orcr("loop pause l")).envelope);
  await expect.poll(world.processes).toEqual([]);
  expect(await world.tickAt("2071-01-05T10:00Z")).toEqual([]);
  const { envelope, result } = await world.orcr("loop resume l", at(world, "2071-01-05T10:00Z"));
  await world.golden("loop/resume.json", envelope);
  expect(result.loop.next_at).toBe("2071-01-06T09:00:00.000Z");
  expect((await world.fails("not_found", "loop pause ll")).error.hint).toContain("Did you mean l?");
});

test("ls shows each loop's last run, and rm deletes a loop and its environment but not its runs", async () => {
  const world = await createRunWorld({ env: { TOKEN: "s3cret-t0ken" } });
  await world.createDaily("l -- true");
  await world.ok("loop run start l --wait 1m");
  await world.golden("loop/ls.json", (await world.orcr("loop ls")).envelope);
  const holders = async () => (await world.sh(`grep -rl s3cret-t0ken ${world.orcrHome} | xargs -r stat -c %a`)).stdout;
  expect(await holders()).toBe("600\n");
  await world.golden("loop/rm.json", (await world.orcr("loop rm l")).envelope);
  expect(await holders()).toBe("");
  await expect.poll(world.processes).toEqual([]);
  expect((await world.ok("workflow ls l")).runs).toHaveLength(1);
  await world.fails("not_found", "loop rm l");
});

test("a tick deletes the environment that a crash left of a loop, and no other loop's", async () => {
  const world = await createRunWorld();
  for (const name of ["removed", "ended", "paused", "active"]) await world.createDaily(`${name} -- true`);
  await world.ok("loop pause paused");
  editStore(world, "DELETE FROM loops WHERE name = 'removed'");
  editStore(world, "UPDATE loops SET status = 'ended', next_at = NULL WHERE name = 'ended'");
  await world.ok("tick");
  const live = withStore(world, (store) => store.prepare("SELECT id FROM loops WHERE status != 'ended'").pluck().all());
  expect(readdirSync(`${world.orcrHome}/env/loops`).sort()).toEqual(live.sort());
});

test("logs gives its runs' output in order, and --follow goes from run to run until the loop is gone", async () => {
  const world = await createRunWorld();
  await world.createDaily("l -- sh -c", 'cd "$ORCR_LOOP_DATA_DIR"; echo x >> count; echo "run $(wc -l < count)"');
  await world.ok("loop run start l --wait 1m");
  await world.golden("loop/logs.json", (await world.orcr("loop logs l")).envelope);
  const follower = world.start("loop logs l --follow");
  await expect.poll(() => follower.lines().length).toBe(3);
  await world.ok("loop run start l --wait 1m");
  await world.ok("loop rm l");
  const { lines, result } = await follower.outcome();
  expect(lines.map((line) => line.text).filter((text) => text.startsWith("run"))).toEqual(["run 1", "run 2"]);
  expect(result.text).toMatch(/^run 1$.*^run 2$/ms);
});

test("run start starts a run now, run stop ends it with its agents, and run ls lists it", async () => {
  const world = await createRunWorld();
  const gate = world.gate();
  const loop = await world.createDaily("l -- orcr agent ask --name a --prompt-file prompt.txt");
  world.write("prompt.txt", "@say hello");
  const { run } = await world.ok("loop run start l --wait 1m");
  world.write("prompt.txt", gate.prompt);
  const second = (await world.ok("loop run start l")).run;
  await gate.reached();
  await world.untilRun(second.path, { usage: { output_tokens: 10 } });
  await world.fails("invalid_state", "loop run start l");
  await world.golden("loop/run/stop.json", (await world.orcr("loop run stop l")).envelope);
  expect(await world.agent(`${second.path}/a`)).toMatchObject({ exit_reason: "killed" });
  expect((await world.ok("loop run stop l")).runs).toEqual([]);
  const { envelope, result } = await world.orcr("loop run ls l --status completed");
  await world.golden("loop/run/ls.json", envelope);
  expect(result.runs).toEqual([run]);
  expect(await world.loop("l")).toMatchObject({ status: "active", next_at: loop.next_at });
});

test("a loop's run is limited by --timeout, and can be resumed as any run", async () => {
  const world = await createRunWorld();
  await world.createDaily("l --timeout 300ms -- sh -c", "test -e mended || sleep 600");
  await world.golden("loop/run/start.json", (await world.fails("timeout", "loop run start l --wait 1m")).envelope);
  world.write("mended", "");
  expect((await world.ok("workflow resume l --timeout 1m")).run).toMatchObject({ loop: "l", executions: 2 });
});

test.each(["its name, once it is removed", "its id"])("run stop finds a loop's running run by %s", async (way) => {
  const world = await createRunWorld();
  const loop = await world.createDaily("l --overlap queue -- sleep 600");
  const { run } = await world.ok("loop run start l");
  await world.ok("loop run start l");
  if (way !== "its id") await world.ok("loop rm l");
  const { runs } = await world.ok(`loop run stop ${way === "its id" ? loop.id : "l"}`);
  expect(runs.at(-1)).toMatchObject({ id: run.id, status: "stopped" });
});
