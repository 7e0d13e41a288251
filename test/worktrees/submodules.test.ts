import { expect, test } from "vitest";
import { createCheckout, NOTHING } from "./checkout.js";

/** `sub` has the submodule `inner`. The repositories that they came from are in the home folder. */
async function withSubmodules() {
  const world = await createCheckout();
  await world.script(`git config --global protocol.file.allow always
    for name in inner sub; do
      git init -q ~/$name; echo $name > ~/$name/file; git -C ~/$name add .; git -C ~/$name commit -qm one
    done
    git -C ~/sub submodule -q add ~/inner inner; git -C ~/sub commit -qm two
    git submodule -q add ~/sub sub; git commit -qm sub; git submodule -q update --init --recursive`);
  return world;
}

test("they come from the checkout's own copies, which stay as they are", async () => {
  const world = await withSubmodules();
  const configs = "cat .git/config .git/modules/sub/config; git submodule status --recursive";
  await world.script("rm -rf ~/inner ~/sub; git config --global --unset protocol.file.allow");
  const before = await world.script(configs);
  await world.work("a", "cat sub/file sub/inner/file > both");
  await world.ok("agent land a --check", "test -e sub/inner/file");
  expect([world.read("both"), await world.status(), await world.script(configs)]).toEqual(["sub\ninner\n", "", before]);
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("one that the checkout lacks is fetched only on trust", async () => {
  const world = await withSubmodules();
  await world.git("submodule -q deinit sub; rm -rf .git/modules");
  const before = world.read(".git/config");
  const wary = await world.orcr("agent ask --name a --worktree", "@sh ls -A sub; echo end");
  expect(wary).toMatchObject({ result: { text: "end" }, warnings: [expect.stringContaining("--init` for: sub.")] });
  const notices = (await world.ok("events --since 0")).events.filter(({ type }) => type === "notice");
  expect(notices).toMatchObject([
    { data: { message: expect.stringContaining("The submodule sub is not checked out") } },
  ]);
  const { text } = await world.ok("agent ask --worktree --permissions bypass", "@sh cat sub/inner/file");
  await world.quiet();
  expect([text, world.read(".git/config"), await world.leftovers()]).toEqual(["inner", before, NOTHING]);
  await world.git("config submodule.sub.update none");
  expect((await world.ok("agent ask --worktree --permissions bypass", "@sh ls -A sub; echo end")).text).toBe("end");
});

test("work in one neither lands nor is cleaned up, and a move to a known commit lands", async () => {
  const world = await withSubmodules();
  await Promise.all([
    world.work("edit", "echo more >> sub/inner/file"),
    world.work("commit", "git -C sub commit -q --allow-empty -m own"),
    world.work("nested", "git init -q new; touch new/file"),
    world.work("move", "git -C sub/inner checkout -q HEAD; git -C sub rm -qrf inner; git -C sub checkout -qf HEAD~"),
  ]);
  const { result } = await world.fails("output_invalid", "agent land *");
  expect(result.landings).toMatchObject([
    { path: "commit", status: "rejected", reason: expect.stringContaining("of its own: sub.") },
    { path: "edit", status: "rejected", reason: expect.stringContaining("of its own: sub/inner/file.") },
    { path: "move", status: "landed" },
    { path: "nested", status: "rejected", reason: expect.stringContaining("of its own: new/.") },
  ]);
  expect(await world.git("rev-parse HEAD:sub")).toBe(await world.git("-C sub rev-parse HEAD~"));
  expect((await world.fails("invalid_state", "agent rm edit")).error.hint).toContain("Move out what you want to keep");
  await world.ok("agent rm --force *");
  expect([await world.leftovers(), world.read("sub/inner/file")]).toEqual([NOTHING, "inner\n"]);
});

test("a submodule that the branch has moved is not moved back, even through --resolve", async () => {
  const world = await withSubmodules();
  await world.work("a", "touch a");
  await world.git("-C sub commit -q --allow-empty -m later; git commit -qam moved");
  const check = "test -e mended || { echo '@write mended x'; false; }";
  expect((await world.ok("agent land a --resolve --check", check)).landings).toMatchObject([{ retries: 1 }]);
  expect([await world.git("diff --name-only HEAD~"), await world.status()]).toEqual(["a\nmended", ""]);
  expect(await world.leftovers()).toEqual(NOTHING);
});
