import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { kill } from "../support/machine.js";
import { USER } from "../support/stage.js";
import { editStore, withStore } from "../support/store.js";
import { installTampered } from "../support/tamper.js";
import { createWorld, type World } from "../support/world.js";

const storeOf = (world: World) => `${world.orcrHome}/orcr.db`;

/** A home with one acknowledged answer in it, and no process. */
async function usedWorld(prepare = (_world: World) => {}) {
  const world = await createWorld({ newHome: true });
  prepare(world);
  await world.ok("agent ask --name a plum");
  await expect.poll(world.processes).toEqual([]);
  return world;
}

async function expectWhole(world: World) {
  expect((await world.ok("agent wait a")).turns[0].text).toBe("plum");
  expect((await world.ok("agent resume a @recall")).text).toContain("plum");
}

const canMount = spawnSync("unshare", ["--mount", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]).status === 0;

test.runIf(canMount)("a full disk refuses new work, and loses nothing", async () => {
  const world = await usedWorld(({ mkdir, orcrHome }) => {
    execFileSync("mount", ["-t", "tmpfs", "-o", `size=8m,uid=${USER.uid}`, "tmpfs", mkdir(orcrHome)]);
    onTestFinished(() => void spawnSync("umount", ["--lazy", orcrHome]));
  });
  const gate = world.gate();
  const asking = world.start("agent ask --name b", `${gate.prompt}\n@sh head -c 1000000 /dev/zero | tr '\\0' x`);
  await gate.reached();
  await world.sh("cat /dev/zero > ../.orcr/filler");
  await world.fails("store_unavailable", "agent run --name c hello");
  gate.open();
  await expect.poll(() => world.processes().filter(({ agent }) => agent)).toEqual([]);
  rmSync(`${world.orcrHome}/filler`);
  expect((await asking.outcome()).error.code).toMatch(/^(store_unavailable|agent_failed)$/);
  await expectWhole(world);
  await world.fails("not_found", "agent inspect c");
  expect((await world.orcr("agent wait b")).result.turns[0].status).toBe("failed");
});

test("an alarm that can't be recorded is not left to set others", async () => {
  const world = await usedWorld();
  installTampered(world, { edits: [["SQLITE_FULL", "SQLITE_CONSTRAINT_TRIGGER"]] });
  editStore(
    world,
    `CREATE TRIGGER fault BEFORE INSERT ON meta WHEN instr(new.value, 'due_at') BEGIN SELECT RAISE(ABORT, 'full'); END`,
  );
  await world.ok("agent ask --name b --gc auto hello");
  await expect.poll(world.processes).toEqual([]);
});

test("a read-only home refuses new work", async () => {
  const world = await usedWorld();
  await world.sh("chmod -R a-w ../.orcr");
  expect((await world.fails("store_unavailable", "agent ask hello")).error.hint).toContain("write");
  await world.sh("chmod -R u+w ../.orcr");
  await expectWhole(world);
});

test.each([
  ["cut short", (bytes: Buffer) => bytes.subarray(0, 5000)],
  ["overwritten", (bytes: Buffer) => Buffer.from(bytes).fill(0x55, 4096)],
])("a store that was %s is reported, and left as it is", async (_, damage) => {
  const world = await usedWorld();
  withStore(world, (store) => store.pragma("wal_checkpoint(TRUNCATE)"));
  const good = readFileSync(storeOf(world));
  writeFileSync(storeOf(world), damage(good));
  await world.fails("store_unavailable", "agent ask hello");
  expect(readFileSync(storeOf(world)).equals(damage(good))).toBe(true);
  writeFileSync(storeOf(world), good);
  await expectWhole(world);
});

test("a store from a newer orcr is refused untouched, while a runner from before the upgrade finishes", async () => {
  const world = await createWorld({ newHome: true });
  const gate = world.gate();
  const asking = world.start("agent ask", `${gate.prompt}\ndone`);
  await gate.reached();
  withStore(world, (store) => store.exec("ALTER TABLE turns ADD COLUMN later TEXT; PRAGMA user_version = 999"));
  gate.open();
  expect((await asking.outcome()).result.text).toBe("done");
  await expect.poll(world.processes).toEqual([]);
  withStore(world, (store) => store.pragma("wal_checkpoint(TRUNCATE)"));
  const before = readFileSync(storeOf(world));
  expect((await world.fails("store_unavailable", "agent ls")).error.details.store_version).toBe(999);
  expect(readFileSync(storeOf(world)).equals(before)).toBe(true);
});

test("orcr's files can be replaced under a live runner and a queue", async () => {
  const world = await createWorld({ newHome: true, config: { max_live: 1 } });
  installTampered(world, {});
  const gate = world.gate();
  await world.ok("agent run --name a --schema {}", `${gate.prompt}\n@say 1\n@fail stop before the schema's text`);
  await world.ok("agent run --name b second");
  await gate.reached();
  installTampered(world, { prelude: "/* a newer build */" });
  gate.open();
  const { result } = await world.orcr("agent wait a b");
  expect(result.turns).toMatchObject([{ native_status: "failed" }, { text: "second" }]);
});

test("a home carried into a new container has lost only the turn that was running", async () => {
  const world = await usedWorld();
  const gate = world.gate();
  await world.ok("agent run --name b", gate.prompt);
  await gate.reached();
  await world.untilAgent("b", { status: "working" });
  await expect.poll(() => world.processes().filter(({ pid }) => kill(pid))).toEqual([]);
  await world.sh("mv ../.orcr ../carried");
  world.env.ORCR_HOME = `${world.home}/carried`;
  await world.fails("agent_lost", "agent wait b");
  expect((await world.ok("agent resume b --recover again")).continuity).toBe("verified");
  await expectWhole(world);
});

test("stale and half-written locks and caches hold nothing up", async () => {
  const world = await usedWorld(({ write }) => write("../.orcr/orcr.db.lock", "half a lo"));
  await world.ok("providers");
  world.write("../.orcr/locks/00000000-0000-4000-8000-000000000000", "half a lo");
  await world.sh("find ../.orcr/cache -type f -exec truncate -s 20 {} +");
  await expectWhole(world);
  await world.ok("providers");
  await expect.poll(world.processes).toEqual([]);
  await world.ok("tick");
  expect(readdirSync(`${world.orcrHome}/locks`)).toEqual([]);
});
