import { join } from "node:path";
import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { type Checkout, createCheckout, NOTHING } from "./checkout.js";

const WORK = "echo new | tee a big lib/a.txt z > /dev/null; rm gone; mkdir m; echo stop > m/slow";

/** A filter changes the case of every file, and holds git up at one that says "stop". */
async function withSlowFilter() {
  const world = await createCheckout();
  const hold = world.hold();
  const smudge = `text=$(tr A-Z a-z); if [ "$text" = stop ]; then ${hold.command}; fi; echo "$text"`;
  await world.script(`git config filter.case.clean 'tr a-z A-Z'; git config filter.case.smudge '${smudge}'`);
  world.write(".git/info/attributes", "* filter=case\n.* -filter\n");
  await world.git("add --renormalize .");
  await world.commit({ gone: "old\n", z: "old\n", mine: "old\n", "lib/a.txt": "old\n" });
  world.write("mine", "uncommitted\n");
  return { world, hold };
}

/** It has written the files before m/slow, and holds the index's lock. */
async function stuckInGit() {
  const { world, hold } = await withSlowFilter();
  await world.work("a", WORK, "--permissions bypass");
  const landing = world.run(["setsid", "orcr", "agent", "land", "a", "--squash"]);
  await hold.reached();
  expect([world.read("a"), world.read("z"), world.exists(".git/index.lock")]).toEqual(["new\n", "old\n", true]);
  return { world, hold, landing };
}

async function killGit(world: Checkout) {
  const gits = () => world.processes().filter(({ command }) => /^git .* merge /.test(command));
  for (const { pid } of gits()) kill(pid);
  await expect.poll(gits).toEqual([]);
}

async function expectLandsOnce(world: Checkout, status: string) {
  expect((await world.ok("agent land a --squash")).landings).toMatchObject([{ status }]);
  expect([await world.log(), await world.status()]).toEqual([["first", "mine", "Do a"], "M mine"]);
  expect(["a", "m/slow", "z"].map(world.read)).toEqual(["new\n", "stop\n", "new\n"]);
  expect(await world.leftovers()).toEqual(NOTHING);
}

test("git finishes a landing whose caller is killed with its whole process group", async () => {
  const { world, hold, landing } = await stuckInGit();
  kill(-landing.child.pid);
  await landing.done;
  hold.open();
  await expectLandsOnce(world, "empty");
});

test("if git is killed too, the next verb takes back what it wrote, and only that", async () => {
  const { world, hold, landing } = await stuckInGit();
  kill(landing.child.pid);
  await landing.done;
  world.write("big", "ne");
  world.write("z", "the user's\n");
  await killGit(world);
  await world.ok("agent ls");
  await expect.poll(world.status).toBe("M mine\n M z");
  expect([world.read("lib/a.txt"), world.read("gone"), world.exists("m")]).toEqual(["old\n", "old\n", false]);
  await world.git("checkout -q z");
  hold.open();
  await expectLandsOnce(world, "landed");
});

test("if only git is killed, its caller takes that back, and never removes another's lock", async () => {
  const { world, hold, landing } = await stuckInGit();
  await killGit(world);
  expect(JSON.parse((await landing.done).stdout).result.landings).toMatchObject([
    { status: "rejected", reason: "git merge was killed by SIGKILL" },
  ]);
  expect(await world.status()).toBe("M mine");

  hold.open();
  const { error } = await world.fails("output_invalid", "agent land a --check", `touch ${world.cwd}/.git/index.lock`);
  expect(error.message).toContain("index.lock");
  expect(error.message).not.toContain("may be left");
  await world.script("rm .git/index.lock");
  await expectLandsOnce(world, "landed");
});

test("a lock that was made after git was last seen is another's", async () => {
  const { world, landing } = await stuckInGit();
  kill(landing.child.pid);
  await landing.done;
  await world.script(
    "until touch ~/now; [ ~/now -nt ~/hold.reached ]; do :; done; rm .git/index.lock; touch .git/index.lock",
  );
  await killGit(world);
  const notices = async () => (await world.ok("events --since 0")).events.filter(({ type }) => type === "notice");
  await expect.poll(notices).toMatchObject([{ data: { message: expect.stringContaining("check `git status`") } }]);
  expect(world.exists(".git/index.lock")).toBe(true);
});

test("a kill during the check ends the check, and the next landing clears its checkout away", async () => {
  const world = await createCheckout();
  await world.work("a", "touch a x.log");
  const hold = world.hold();
  const landing = world.start("agent land a --check", hold.command);
  await hold.reached();
  landing.child.kill("SIGKILL");
  await world.quiet();
  expect(await world.log()).toEqual(["first"]);
  await world.ok("agent land a");
  expect([await world.log(), await world.leftovers()]).toMatchObject([
    ["first", "Do a"],
    { registered: 1, folders: 1 },
  ]);
});

test("half of the merge for --resolve is not taken for the agent's work", async () => {
  const { world, hold } = await withSlowFilter();
  const { cwd } = await world.work("a", "echo theirs > lib/a.txt", "--permissions bypass");
  await world.commit({ added: "mine\n", "lib/a.txt": "mine\n", "m/slow": "stop\n" });
  const landing = world.start("agent land a --resolve");
  await hold.reached();
  landing.child.kill("SIGKILL");
  await landing.done;
  await killGit(world);
  expect(world.read(join(cwd, "lib/a.txt"))).toContain("<<<<<<<");
  hold.open();
  expect((await world.fails("merge_conflict", "agent land a")).error.message).toContain("It conflicts with main");
  expect([await world.status(cwd), await world.git(`-C ${cwd} diff --name-only main...`)]).toEqual(["", "lib/a.txt"]);
  expect(await world.script("find .git -name index.lock")).toBe("");
});

test.each(["agent land a --squash", "prune --older-than 0"])(
  "after a kill during cleanup, %s finishes it",
  async (verb) => {
    const world = await createCheckout();
    await world.work("a", "touch a");
    await world.quiet();
    const killer = `case "$*" in *"worktree remove"*) kill -9 $PPID; exit 1;; esac; exec ${world.stage}/system/git "$@"`;
    world.write("../bin/git", `#!/bin/sh\n${killer}\n`, 0o755);
    expect(await world.start("agent land a --squash").done).toMatchObject({ signal: "SIGKILL" });
    // Its locks would go stale in a few seconds.
    await world.script("rm ~/bin/git; rmdir .git/orcr.lock ~/.orcr/worktree-locks/*.lock");
    await world.ok(verb);
    expect([await world.log(), await world.leftovers()]).toEqual([["first", "Do a"], NOTHING]);
  },
);

test("a checkout that got no further than its branch leaves none", async () => {
  const world = await createCheckout();
  const git = `${world.stage}/system/git`;
  const branchOnly = `while [ "$1" != -b ]; do shift; done; ${git} -C ${world.cwd} branch "$2" && echo "$2" > ~/branch; exit 1`;
  const half = `case "$*" in *"worktree add"*) ${branchOnly};; esac`;
  world.write("../bin/git", `#!/bin/sh\n${half}\nexec ${git} "$@"\n`, 0o755);
  await world.fails("agent_failed", "agent ask --worktree --name a hello");
  expect(world.read("../branch")).toMatch(/orcr\/a-/);
  await world.quiet();
  expect(await world.leftovers()).toEqual(NOTHING);
});
