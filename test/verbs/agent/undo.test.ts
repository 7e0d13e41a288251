import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { COMMIT, listOf } from "../../changes/scenes.js";
import { contentsOf } from "../../changes/setup.js";
import { idle, working } from "../../delegation/family.js";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it takes a turn back and keeps what merges, --redo puts it back, and the agent is told once", async () => {
  const world = await createWorld();
  await world.sh("seq 9 > a; echo key | tee gone > remade; chmod 640 gone; chmod 600 remade; chmod 664 a");
  await world.ok(
    "agent ask --name a",
    "@sh sed -i s/1/one/ a; rm gone remade; mkdir new; echo x | tee new/file > remade",
  );
  await world.sh("sed -i s/9/mine/ a");
  const after = contentsOf(world.cwd);
  await expectGolden(world, "agent/undo.json", (await world.orcr("agent undo a")).envelope);
  expect([world.read("a"), world.names()]).toEqual(["1\n2\n3\n4\n5\n6\n7\n8\nmine\n", ["a", "gone", "remade"]]);
  expect(world.names().map((name) => statSync(join(world.cwd, name)).mode & 0o777)).toEqual([0o664, 0o640, 0o600]);
  expect(await world.orcr("agent undo a")).toMatchObject({
    result: { turns: [], files: [] },
    warnings: [expect.any(String)],
  });
  await world.ok("agent undo a --redo");
  expect(contentsOf(world.cwd)).toEqual(after);

  await world.ok("agent undo a");
  expect((await world.ok("agent resume a hi")).text).toMatch(
    /turn 1 were undone, in: a, gone, new\/file, remade\..*\n\nhi$/,
  );
  expect((await world.ok("agent resume a", "hi\n@sh touch later")).text).toBe("hi");
  expect(listOf(await world.ok("agent diff a"))).toEqual(["added later"]);
  await world.sh("rm later");
  expect((await world.ok("agent undo a --redo")).turns).toEqual([3]);
});

test("it never deletes an ignored file that the turn only moved", async () => {
  const world = await createWorld();
  await world.sh("mkdir pkg; echo .env > pkg/.gitignore; echo key > pkg/.env; seq 9 > pkg/code; touch pkg/empty");
  await world.ok("agent ask --name a", "@sh mv pkg lib; echo 10 >> lib/code; echo new > lib/new");
  const { warnings } = await world.orcr("agent undo a");
  expect(warnings).toEqual([expect.stringMatching(/were left.*: lib\/\.env\.$/)]);
  expect((await world.sh("find . -type f | sort")).stdout).toBe(
    "./lib/.env\n./pkg/.gitignore\n./pkg/code\n./pkg/empty\n",
  );
});

test("--turn goes further back, and a conflict or a folder that can't be written leaves all as it was", async () => {
  const world = await createWorld();
  await world.sh("mkdir z; echo 0 | tee a b gone > z/c");
  const start = contentsOf(world.cwd);
  await world.ok("agent ask --name a", "@sh echo 1 | tee a b added > z/c; rm gone");
  await world.ok("agent resume a", "@sh echo 2 > a");
  const expectRefused = async (code: string, spoil: string, mend: string) => {
    await world.sh(spoil);
    const before = contentsOf(world.cwd);
    const outcome = await world.fails(code, "agent undo a --turn 1");
    expect(contentsOf(world.cwd)).toEqual(before);
    await world.sh(mend);
    return outcome;
  };
  const { envelope } = await expectRefused(
    "merge_conflict",
    "echo mine > b; mkdir gone; touch gone/x",
    "echo 1 > b; rm -r gone",
  );
  await expectGolden(world, "agent/undo-conflict.json", envelope);
  const linked = await expectRefused("merge_conflict", "mv z ../z; ln -s ../z z", "rm z; mv ../z z");
  expect([linked.error.details.files, world.read("z/c")]).toEqual([["z/c"], "1\n"]);
  await expectRefused("invalid_state", "chmod 555 z", "chmod 755 z");

  const end = contentsOf(world.cwd);
  expect((await world.ok("agent undo a")).turns).toEqual([2]);
  expect((await world.ok("agent undo a --turn 1")).turns).toEqual([1]);
  expect(contentsOf(world.cwd)).toEqual(start);
  expect((await world.ok("agent undo a --redo")).turns).toEqual([1, 2]);
  expect(contentsOf(world.cwd)).toEqual(end);
});

test("it refuses a turn at work and shared changes, except to the parent that only waited", async () => {
  const world = await createWorld();
  const parent = await working(world, "parent");
  await world.fails("invalid_state", "agent undo parent");
  await world.ok("agent ask --name child", "@sh touch made", parent.as);
  expect((await world.fails("merge_conflict", "agent undo child")).error.details.files).toEqual(["made"]);
  await world.ok("agent undo child", parent.as);
  expect(world.exists("made")).toBe(false);

  const gate = world.gate("../gate");
  await world.ok("agent run --name unwatched", `@sh touch made\n${gate.prompt}`, parent.as);
  await gate.reached();
  gate.open();
  await world.ok("agent wait unwatched", parent.as);
  await world.fails("merge_conflict", "agent undo unwatched", parent.as);
});

test("a confined agent undoes only its descendants' work, in a worktree too, and only files that it may write", async () => {
  const world = await createWorld();
  await world.sh(`echo 1 > a; ${COMMIT}`);
  await world.ok("agent ask --name other", "@sh touch theirs");
  const lead = await idle(world, "lead", "--permissions edit");
  await world.fails("not_permitted", "agent undo other", lead.as);
  await world.ok("agent ask --name guarded", "@sh mkdir .claude; touch .claude/settings.json", lead.as);
  await world.fails("not_permitted", "agent undo guarded", lead.as);

  await world.ok(
    `agent ask --name keys --permissions bypass --cwd ${world.mkdir("../.aws")}`,
    "@sh echo key > credentials",
  );
  await world.fails("not_permitted", "agent diff keys", lead.as);
  await world.fails("not_permitted", "agent ask --with-changes keys hi", lead.as);

  const { path } = (await world.ok("agent ask --name apart --worktree", "@write a 2", lead.as)).agent.worktree;
  expect((await world.ok("agent undo apart", lead.as)).agent.worktree).toMatchObject({ removed: true });
  await world.ok("agent undo apart --redo", lead.as);
  expect([world.read(join(path, "a")).trim(), world.read("a")]).toEqual(["2", "1\n"]);
});

test("one that is killed halfway is finished by the next verb", async () => {
  const world = await createWorld();
  await world.sh("echo 1 | tee a b > c");
  const before = contentsOf(world.cwd);
  await world.ok("agent ask --name a", "@sh echo 2 | tee a b c > d");
  const die = `const fs = require("fs"), rename = fs.renameSync;
    fs.renameSync = (from, to) => (String(to).endsWith("/b") ? process.kill(process.pid, "SIGKILL") : rename(from, to));`;
  const env = { NODE_OPTIONS: `--require ${world.write("../die.cjs", die)}` };
  expect((await world.start("agent undo a", { env }).done).signal).toBe("SIGKILL");
  expect([world.read("a"), world.read("c")]).toEqual(["1\n", "2\n"]);
  // A verb that has no git leaves it to the next.
  const bare = world.mkdir("../bare");
  await world.sh(`ln -s "$(command -v node)" "$(command -v orcr)" ${bare}`);
  await world.ok("agent ls", { env: { PATH: bare } });
  await world.ok("agent ls");
  expect(contentsOf(world.cwd)).toEqual(before);
  expect((await world.ok("agent undo a --redo")).files).toHaveLength(4);
});
