import { join } from "node:path";
import { expect, test } from "vitest";
import { createCheckout, NOTHING } from "./checkout.js";

test("--check sees the merged result, made ready, and runs again if the branch moves meanwhile", async () => {
  const world = await createCheckout();
  await world.commit({ ".worktreeinclude": "env.log" });
  world.write("env.log", "copied\n");
  await world.ok("agent ask --name a --worktree --setup", "echo set up > deps.log", "@sh echo theirs > theirs");
  const head = await world.commit({ mine: "mine\n" });
  const hold = world.hold();
  const check = `echo $(cat env.log deps.log theirs mine) $WHO >> ~/seen; touch litter; ${hold.command}`;
  const landing = world.start("agent land a --check", check, { env: { WHO: "me" } });
  await hold.reached();
  expect([await world.git("rev-parse HEAD"), await world.status()]).toEqual([head, ""]);
  await world.commit({ mine: "later\n" }, "later");
  hold.open();
  expect((await landing.outcome()).result.landings).toMatchObject([{ status: "landed" }]);
  expect(world.read("../seen")).toBe("copied set up theirs mine me\ncopied set up theirs later me\n");
  expect([await world.git("diff --name-only HEAD~"), await world.leftovers()]).toEqual(["theirs", NOTHING]);
});

test("nothing lands if a check is interrupted, or the user has made a file or switched branch meanwhile", async () => {
  const world = await createCheckout();
  await world.work("a", "touch a.log; git add -f a.log");
  const hold = world.hold();
  const landing = world.start("agent land a --check", `setsid sleep 600 & ${hold.command}`);
  await hold.reached();
  landing.child.kill("SIGINT");
  expect(await landing.outcome()).toMatchObject({ code: 130, result: { landings: [] } });
  await world.quiet();
  expect(await world.leftovers()).toMatchObject({ registered: 1, folders: 1 });

  await world.fails("merge_conflict", "agent land a --check", `echo mine > ${world.cwd}/a.log`);
  await world.script("grep mine a.log; rm a.log");
  const { error } = await world.fails("output_invalid", "agent land a --check", `git -C ${world.cwd} switch -c other`);
  expect(error.message).toContain("is no longer on main");
  expect(await world.git("rev-parse main other")).toBe(`${world.base}\n${world.base}`);
});

test("--resolve gives the agent a failed check's output, as often as --retries says", async () => {
  const world = await createCheckout();
  await world.ok(
    "agent ask --name a --worktree --setup",
    "echo installed >> lib/a.txt; touch made",
    "Add a\n@write a x",
  );
  await world.commit({ "lib/a.txt": "mine\n", made: "mine\n" });
  const check = "test $(cat tries | wc -l) = 2 || { echo; echo '@sh cat made >> tries'; false; }";
  const { result, error } = await world.fails("output_invalid", "agent land a --resolve --retries 1 --check", check);
  expect([result.landings, error.hint]).toMatchObject([[{ retries: 1 }], expect.stringContaining("agent resume /a")]);
  expect((await world.ok("agent land a --resolve --check", check)).landings).toMatchObject([{ retries: 1 }]);
  expect(["tries", "lib/a.txt"].map(world.read)).toEqual(["mine\nmine\n", "mine\n"]);
  expect(await world.log()).toEqual(["first", "mine", "Merge a: Add a", "Add a"]);
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("--resolve leaves a conflict in the worktree, and markers never land, even in a commit", async () => {
  const world = await createCheckout();
  const { cwd } = await world.work("a", "echo theirs > lib/a.txt");
  const head = await world.commit({ "lib/a.txt": "mine\n" });
  const { result } = await world.fails("merge_conflict", "agent land a --resolve");
  expect(result.landings).toMatchObject([{ conflicts: ["lib/a.txt"], retries: 2 }]);
  expect((await world.ok("agent logs a --last-response")).text).toContain("top of the worktree: lib/a.txt.");
  expect(world.read(join(cwd, "lib/a.txt"))).toMatch(/^<{7} .*\ntheirs\n={7}\nmine\n>{7} /);
  await world.git(`-C ${cwd} commit -qam markers`);
  await world.fails("merge_conflict", "agent land a");
  expect([await world.git("rev-parse HEAD"), await world.status()]).toEqual([head, ""]);
  await world.ok("agent resume a", "@sh echo both > lib/a.txt");
  await world.ok("agent land a --squash");
  expect([world.read("lib/a.txt"), await world.log()]).toEqual(["both\n", ["first", "mine", "Do a"]]);
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("a conflict that has no markers is settled by the agent's turn", async () => {
  const world = await createCheckout();
  await world.work("a", "printf 'theirs\\0' > binary; echo theirs > lib/a.txt");
  await world.git("rm -q lib/a.txt; git commit -qm removed");
  await world.commit({ binary: "mine\0" });
  expect((await world.ok("agent land a --resolve")).landings).toMatchObject([{ status: "landed", retries: 1 }]);
  expect([world.read("binary"), world.read("lib/a.txt"), await world.status()]).toEqual(["theirs\0", "theirs\n", ""]);
});

test("markers don't land when an undo has brought them back, however long they are", async () => {
  const world = await createCheckout();
  await world.commit({ ".gitattributes": "* conflict-marker-size=12\n" });
  await world.work("a", "echo theirs > lib/a.txt");
  await world.commit({ "lib/a.txt": "mine\n" });
  await world.fails("merge_conflict", "agent land a --resolve --retries 1");
  await world.ok("agent resume a", "@sh echo both > lib/a.txt");
  await world.fails("output_invalid", "agent land a --check false");
  await world.ok("agent undo a");
  await world.fails("merge_conflict", "agent land a");
});
