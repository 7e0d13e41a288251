import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { idle, working } from "../../delegation/family.js";
import { restoreHome } from "../../releases/home.js";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";
import { carry } from "../../transfer/machines.js";

const SECRET = 'hunter2-"0123456789"-abcdef';

test("it writes one private file with no variable in it, and replaces only an earlier export", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a --env NOTE=only-in-env", "@write note.txt hello");
  const { envelope, result } = await world.orcr("agent export a --out out/a.json");
  await expectGolden(world, "agent/export.json", { ...envelope, result: { ...result, bytes: "<bytes>" } });
  expect(statSync(result.file)).toMatchObject({ mode: 0o100600, size: result.bytes });
  expect(world.read("out/a.json")).not.toContain("only-in-env");
  await world.ok("agent export a --out out/a.json");
  for (const taken of ["note.txt", "out"]) await world.fails("invalid_input", "agent export a --out", taken);
  expect([world.names("out"), world.read("note.txt").trim()]).toEqual([["a.json"], "hello"]);
});

test("it writes nothing for an agent at work, nor for a caller below bypass", async () => {
  const world = await createWorld();
  const done = await idle(world, "team/done");
  await working(world, "team/busy");
  await world.fails("invalid_state", "agent export team/* --out a.json");
  await world.fails("not_permitted", "agent export /team/done --out a.json", done.as);
  expect(world.exists("a.json")).toBe(false);
});

test("a question travels as cut short, with its changes, and an earlier agent with its key", async () => {
  const [first, ci] = await Promise.all([createWorld(), createWorld()]);
  const asking = ["agent ask --path m/asking --key q", "@write half 1\n@ask Which?"] as const;
  await first.ok("agent ask --path m/a --key old --max-budget-usd 2 one");
  await first.ok("agent ask --path m/a two");
  await first.ok(...asking);
  const { result, warnings } = await ci.orcr("agent import --apply", await carry(first, "m/*", ci));
  expect([result.imported.length, ci.names(), warnings]).toEqual([
    3,
    ["half"],
    [expect.stringContaining("max_budget_usd")],
  ]);
  expect((await ci.ok("agent ask --key old one")).replayed).toBe(true);
  expect((await ci.ok("agent wait m/a")).turns[0].text).toBe("two");
  expect(await ci.ok(...asking)).toMatchObject({ turn_number: 2, replayed: false });
  expect((await first.ok("agent answer m/asking this")).status).toBe("completed");
});

test("a workflow's keys replay in another run only if its own command carries them", async () => {
  const world = await createWorld();
  const script = `[ ! -e in.json ] || orcr agent import in.json >/dev/null
    orcr agent ask --name s --key s hi > step.json; orcr agent export s --out in.json`;
  const run = async (options = {}) => {
    await world.ok("workflow run wf -- sh -c", script, options);
    await world.ok("workflow wait wf", options);
    return JSON.parse(world.read("step.json")).result.replayed;
  };
  expect([await run(), await run({ env: { ORCR_HOME: world.mkdir("../other") } })]).toEqual([false, true]);
  const { warnings } = await world.orcr("agent export wf/** --out out.json");
  expect(warnings).toEqual([expect.stringContaining("replay in no other run")]);
});

test("it names each secret and its place, also one that the caller no longer has, and writes nothing", async () => {
  const world = await createWorld();
  const env = { DB_PASSWORD: SECRET };
  await world.ok("agent ask --name told", `Use ${SECRET}`, { env });
  await world.ok("agent ask --name wrote", '@sh echo "$DB_PASSWORD" > db.conf', { env });
  await world.ok("agent ask --name unaware --persona", `You know ${SECRET}`, "hello");
  const placesOf = async (target: string, options = {}) => {
    const { error, stdout } = await world.fails("invalid_state", "agent export --out a.json", target, options);
    expect([stdout.includes("hunter2"), world.exists("a.json")]).toEqual([false, false]);
    return error.details.secrets;
  };
  expect(await placesOf("told")).toEqual([{ name: "DB_PASSWORD", where: "its session" }]);
  expect(await placesOf("wrote")).toEqual([{ name: "DB_PASSWORD", where: "its changed file db.conf" }]);
  expect(await placesOf("unaware", { env })).toEqual([{ name: "DB_PASSWORD", where: "its turns or settings" }]);
  await world.ok("agent ask --name keyed --key", SECRET, "hello", { env: { CACHE_KEY: SECRET } });
  expect((await world.fails("invalid_state", "agent export keyed --out a.json")).error).toMatchObject({
    hint: expect.stringContaining("rename it"),
    details: { secrets: [{ name: "CACHE_KEY", where: "its --key" }] },
  });

  await world.ok("agent export told --without-session --out a.json");
  expect(world.read("a.json")).not.toContain("hunter2");
  const ci = await createWorld();
  await ci.ok("agent import -", { input: world.read("a.json") });
  expect((await ci.ok("agent wait told")).turns[0].text).toBe("Use [DB_PASSWORD]");
  await ci.fails("continuity_unverified", "agent resume told more");
});

test("the finished agents of version 0.1.0 can be exported and imported", async () => {
  const [old, ci] = await Promise.all([createWorld({ newHome: true }), createWorld()]);
  restoreHome(old, "test/releases/0.1.0/home");
  const ids = (await old.ok("agent ls -a mock --status ended")).agents.map(({ id }) => id);
  const { agents } = await old.ok("agent export --out a.json", ...ids);
  const imported = (await ci.ok("agent import -", { input: old.read("a.json") })).agents;
  const summary = ({ id, turn_count, usage, exit_reason }) => ({ id, turn_count, usage, exit_reason });
  expect([ids.length > 0, imported.map(summary)]).toEqual([true, agents.map(summary)]);
});
