import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { idle } from "../../delegation/family.js";
import { expectGolden } from "../../support/golden.js";
import { editStore } from "../../support/store.js";
import { createWorld, type World } from "../../support/world.js";
import { carry } from "../../transfer/machines.js";

const COMMIT = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm start";

const twoMachines = () => Promise.all([createWorld(), createWorld()]);

/** A turn without what belongs to its machine. */
const portable = ({ agent, replayed, ...turn }) => turn;

test("another machine replays, reads, undoes and resumes an agent, and a second import changes nothing", async () => {
  const [first, ci] = await twoMachines();
  for (const world of [first, ci]) await world.sh("mkdir app; seq 3 > app/a");
  const ask = [
    "agent ask --name fix --cwd app --key k --schema {}",
    "@sh sed -i s/1/one/ a; printf '\\0\\377' > bin; ln -s a link\n@say 12345678901234567890",
  ] as const;
  const turn = await first.ok(...ask);
  const file = await carry(first, "fix", ci);
  await expectGolden(ci, "agent/import.json", (await ci.orcr("agent import", file)).envelope);
  expect(ci.names("app")).toEqual(["a"]);

  const replay = await ci.orcr(...ask);
  expect([replay.result.replayed, portable(replay.result)]).toEqual([true, portable(turn)]);
  expect(replay.stdout).toContain('"output":12345678901234567890');
  await ci.fails("key_conflict", ask[0].replace("app", "."), ask[1]);
  const read = async (world: World) => [
    (await world.ok("agent diff fix")).patch,
    (await world.ok("agent logs fix")).messages,
    (await world.ok("agent inspect fix")).events
      .filter(({ type }) => type !== "status")
      .map(({ at, data }) => [at, data]),
  ];
  expect(await read(ci)).toEqual(await read(first));
  expect((await ci.ok("usage")).groups).toEqual([]);

  expect((await ci.ok("agent import --apply", file)).imported).toEqual([]);
  expect((await ci.sh(`diff -r --no-dereference . ${first.cwd}`)).code).toBe(0);
  await ci.ok("agent undo fix");
  expect([ci.names("app"), ci.read("app/a")]).toEqual([["a"], "1\n2\n3\n"]);
  expect(await ci.ok("agent resume fix @recall")).toMatchObject({ turn_number: 2, continuity: "verified" });
  expect((await ci.ok("agent import", file)).agents).toMatchObject([{ turn_count: 2 }]);

  const longer = await carry(ci, "fix", first);
  await first.fails("invalid_state", "agent import", longer);
  await first.ok("agent rm fix");
  expect((await first.ok("agent import", longer)).agents).toMatchObject([{ turn_count: 2 }]);
});

test("a retried fan-out redoes only what was unfinished, and its budget starts afresh", async () => {
  const [first, ci] = await twoMachines();
  const items = JSON.stringify(["@cost 0.9", "@sh test -e ../ready || kill -9 $PPID", "@block limit"]);
  const fanOut = (world: World) =>
    world.orcr("fanout --path team --key k --max-budget-usd 1 --concurrency 1 --items -", "{item}", { input: items });
  expect((await fanOut(first)).result.totals).toMatchObject({ completed: 1, failed: 1, blocked: 1 });
  ci.write("../ready", "");
  await ci.ok("agent import --path again", await carry(first, "team/*", ci));
  const { result } = await fanOut(ci);
  expect(result.path).toBe("again");
  expect(result.items.map(({ turn }) => [turn.replayed, turn.turn_number, turn.status, turn.continuity])).toEqual([
    [true, 1, "completed", "new"],
    [false, 2, "completed", "verified"],
    [false, 2, "blocked", "verified"],
  ]);
  expect((await ci.ok("agent resume again/0", "@cost 0.2")).status).toBe("completed");
});

test("an agent with a worktree gets a new one, and its work can be landed there", async () => {
  const [first, ci] = await twoMachines();
  await first.sh(`git init -qb main; echo 1 > a; ${COMMIT}`);
  await ci.sh(
    `git init -qb main; echo 1 > a; echo other > b; ${COMMIT}; git config user.name a; git config user.email a@b`,
  );
  const ask = ["agent ask --name fix --worktree --key k --check", "grep -q 2 a", "@write a 2"] as const;
  await first.ok(...ask);
  const { result, warnings } = await ci.orcr("agent import --apply", await carry(first, "fix", ci));
  expect(warnings).toEqual([expect.stringContaining("start from HEAD")]);
  expect(result.agents[0].worktree).toMatchObject({ checkout: ci.cwd, dirty: true });
  expect([(await ci.ok(...ask)).replayed, ci.read("a")]).toEqual([true, "1\n"]);
  await ci.ok("agent land fix");
  expect(ci.read("a").trim()).toBe("2");

  const plain = { cwd: ci.mkdir("../plain"), env: { ORCR_HOME: ci.mkdir("../other") } };
  expect((await ci.ok("agent import ../agents.json", plain)).agents).toMatchObject([
    { worktree: null, cwd: plain.cwd },
  ]);
});

test("work that was landed in a commit that is not here is landed again, with that of a fork in its worktree", async () => {
  const [first, ci] = await twoMachines();
  await first.sh(`git init -qb main; echo 1 > a; ${COMMIT}`);
  await ci.sh(`git clone -q ${first.cwd} .`);
  await first.ok("agent ask --name w --worktree", "@write one 1");
  await first.ok("agent fork w --name k --gc immediate", "@write two 2");
  await first.ok("agent wait k");
  await first.ok("agent land w");
  const [fork, owner] = (await ci.ok("agent import --apply", await carry(first, "k w", ci))).agents;
  expect(fork.cwd).toBe(owner.cwd);
  await ci.ok("agent land w");
  expect(ci.names()).toEqual([".git", "a", "one", "two"]);
});

test("changes are made in the order of time and in each agent's own folder, and only once", async () => {
  const [first, ci] = await twoMachines();
  await first.ok("agent ask --name a", "@sh mkdir pkg; echo 1 > pkg/x");
  const inner = ["agent ask --name b --key b --cwd pkg", "@write x 2\n@write debug 1"] as const;
  await first.ok(...inner);
  await first.ok("agent resume a", "@sh rm pkg/debug; echo 3 > pkg/x");
  await first.ok("agent ask --name out --cwd", first.mkdir("../else"), "@write far 1");
  const file = await carry(first, "b a", ci);
  for (const _ of [1, 2]) await ci.ok("agent import --apply", file);
  expect([ci.names(), ci.names("pkg"), ci.read("pkg/x")]).toEqual([["pkg"], ["x"], "3\n"]);
  expect((await ci.ok(...inner)).replayed).toBe(true);

  await ci.fails("invalid_input", "agent import --apply", await carry(first, "out", ci));
  await ci.ok("agent import --apply --cwd", ci.mkdir("../there"), file);
  expect([ci.names(), ci.names("../there")]).toEqual([["pkg"], ["far"]]);
});

test("a file gives no rights and names no folder or program, and an agent that had fewer rights keeps to them", async () => {
  const [first, ci] = await twoMachines();
  await first.ok("agent ask --name wide --permissions bypass --network --allowed-tools read,web hello");
  await first.ok("agent ask --name narrow --permissions read_only --model other hello");
  symlinkSync(ci.mkdir("../elsewhere"), join(ci.cwd, "link"));
  ci.mkdir(".claude");
  const file = await carry(first, "*", ci, ({ agents: [wide, narrow] }) => {
    Object.assign(wide.settings, { command: ["touch", "ran"], setup: "touch ran", add_dirs: ["/"], network: true });
    [wide.folder, narrow.folder] = ["link", ".claude"];
  });
  await ci.fails("not_permitted", "agent import", file, (await idle(ci, "confined")).as);
  const { result, warnings } = await ci.orcr("agent import", file);
  expect(result.agents).toMatchObject([
    { permissions: "workspace", network: false, add_dirs: [], cwd: ci.cwd },
    { permissions: "read_only", model: "other", cwd: ci.cwd },
  ]);
  expect(warnings.join()).toContain("bypass permissions, allowed_tools, network");
  await ci.ok("agent resume wide more");
  expect(ci.names()).toEqual([".claude", "link"]);

  await first.ok("agent ask --name tooled --allowed-tools shell hello");
  await ci.ok("agent import --profile explore", await carry(first, "tooled", ci));
  await ci.orcr("agent resume tooled", "@sh touch ran");
  expect(ci.exists("ran")).toBe(false);
});

test("nothing is imported if a path or a key is taken, and no file is changed if the changes don't merge", async () => {
  const [first, ci] = await twoMachines();
  await first.ok("agent ask --name a hello");
  await first.ok("agent ask --name b --key k", "@write one 1\n@write two 2");
  const file = await carry(first, "a b", ci);
  await ci.ok("agent ask --name b --gc never --key k other");
  await ci.fails("path_in_use", "agent import", file);
  await ci.fails("key_conflict", "agent import --path old", file);
  expect((await ci.ok("agent ls --all")).agents).toHaveLength(1);

  await ci.ok("agent kill b");
  await ci.ok("agent rm b");
  ci.write("two", "mine");
  const { result, error } = await ci.fails("merge_conflict", "agent import --apply", file);
  expect([result.imported.length, error.details.files, ci.names()]).toEqual([2, ["two"], ["two"]]);
});

test("a deletion that was left unfinished holds the id only until the next tick", async () => {
  const world = await createWorld();
  const { agent } = await world.ok("agent ask --name a hello");
  await world.ok("agent export a --out a.json");
  await world.ok("agent rm a");
  editStore(world, `INSERT INTO trash VALUES ('${agent.id}', 'a')`);
  const left = world.write(join(agent.data_dir, "left"), "");
  expect((await world.fails("invalid_state", "agent import a.json")).error.hint).toContain("orcr tick");
  await world.ok("tick");
  expect(world.exists(left)).toBe(false);
  await world.ok("agent import a.json");
});
