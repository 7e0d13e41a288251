import { join } from "node:path";
import { expect, test } from "vitest";
import { type Checkout, createCheckout } from "./checkout.js";

/** Options that make a verb's caller a new agent, from its own cwd. */
async function caller(world: Checkout, name: string, flags = "") {
  const { agent } = await world.ok(`agent ask --name ${name} --gc never ${flags} hi`);
  return { env: { ORCR_ID: agent.id }, cwd: agent.cwd };
}

test("an agent below bypass lands only its descendants' work, into its own branch, and runs no command", async () => {
  const world = await createCheckout({ config: { profiles: { ready: { setup: "touch ~/ran" } } } });
  await world.git("branch other");
  const [lead] = await Promise.all([caller(world, "lead"), world.work("stranger", "touch s")]);
  await world.work("child", "touch c", "", lead);
  for (const words of [
    "agent land /stranger child",
    "agent rm --force /stranger",
    "agent land child --into other",
    "agent land child --check true",
    "agent ask --worktree --setup true hi",
  ])
    await world.fails("not_permitted", words, lead);
  const { warnings } = await world.orcr("agent ask --worktree --profile ready hi", lead);
  expect([warnings, world.exists("../ran")]).toEqual([[expect.stringContaining("setup command")], false]);
  await world.ok("agent mode lead read_only");
  await world.fails("not_permitted", "agent land child", lead);
  expect(await world.git("rev-parse main other")).toBe(`${world.base}\n${world.base}`);
  await world.ok("agent mode lead edit");
  await world.ok("agent land child --into main", lead);
  expect(await world.log()).toEqual(["first", "Do child"]);
});

test("it lands no file that it may not write itself, and that stops no other landing", async () => {
  const world = await createCheckout();
  await world.commit({ "lib/deep/.claude/settings.json": "{}" });
  const lead = await caller(world, "lead", "--cwd lib");
  const scripts = {
    a: "mkdir .claude; touch .claude/settings.json",
    b: "touch ../outside",
    c: "rm -r deep; ln -s .. deep",
    d: "touch fine",
  };
  await Promise.all(Object.entries(scripts).map(([name, script]) => world.work(name, script, "", lead)));
  const { result } = await world.fails("not_permitted", "agent land *", lead);
  const refused = (path: string) => ({ status: "rejected", reason: expect.stringContaining(join(world.cwd, path)) });
  expect(result.landings).toMatchObject([
    ...["lib/.claude/settings.json", "outside", "lib/deep/.claude/settings.json"].map(refused),
    { status: "landed" },
  ]);
  expect(await world.git(`diff --name-only HEAD~`)).toBe("lib/fine");
});

test("one that works in a worktree lands there, and its own landing takes that along", async () => {
  const world = await createCheckout();
  const lead = await caller(world, "lead", "--worktree");
  await Promise.all(["early", "next"].map((name) => world.work(name, `touch ${name}`, "", lead)));
  await world.fails("not_permitted", "agent land early --into main", lead);
  const { landings } = await world.ok("agent land early", lead);
  expect(landings).toMatchObject([{ status: "landed", into: expect.stringMatching(/^orcr\/lead-/) }]);
  expect([world.exists(join(lead.cwd, "early")), await world.log()]).toEqual([true, ["first"]]);
  expect((await world.fails("output_invalid", "agent land lead next")).result.landings).toMatchObject([
    { status: "landed" },
    { status: "rejected", reason: expect.stringContaining("is gone. Name a branch with --into.") },
  ]);
  await world.ok("agent land next --into main");
  expect(await world.git("ls-files early next")).toBe("early\nnext");
});

test("no filter or merge driver of the repository's runs for it, even in the worktree of one under bypass", async () => {
  const world = await createCheckout();
  await world.commit({ ".gitattributes": "*.own filter=own\n*.txt merge=own\n", "a.own": "1\n" });
  const outer = await caller(world, "outer", "--worktree --permissions bypass");
  const lead = await caller(world, "lead", `--cwd ${outer.cwd}`);
  await world.quiet();
  await world.script(`git config merge.own.driver 'touch ~/ran'
    for way in clean smudge; do git config filter.own.$way 'touch ~/ran; cat'; done`);
  const scripts = { filtered: "echo 2 > a.own", merged: "echo theirs > lib/a.txt", plain: "touch plain" };
  await Promise.all(Object.entries(scripts).map(([name, script]) => world.work(name, script, "", lead)));
  await world.ok(
    "agent resume lead",
    "@sh echo mine > lib/a.txt; git -c filter.own.clean= commit -qam mine; touch -d 2020-01-01 a.own",
  );
  const { result } = await world.fails("merge_conflict", "agent land filtered merged plain", lead);
  expect(result.landings).toMatchObject([
    { status: "rejected", reason: expect.stringContaining("doesn't run below bypass: a.own.") },
    { status: "conflict" },
    { status: "landed" },
  ]);
  expect(world.exists("../ran")).toBe(false);
});

test("nor does one run when the user lands a confined agent's work", async () => {
  const world = await createCheckout();
  await world.commit({ ".gitattributes": "*.own filter=own\n*.txt merge=own\n" });
  await world.work("merged", "echo theirs > lib/a.txt");
  await world.work("filtered", "touch a.own; git add -A; git commit -qm own");
  await world.commit({ "lib/a.txt": "mine\n" });
  await world.script("git config merge.own.driver 'touch ~/ran'; git config filter.own.smudge 'touch ~/ran; cat'");
  const { result } = await world.fails("merge_conflict", "agent land filtered merged");
  expect([result.landings.map(({ status }) => status), world.exists("../ran")]).toEqual([
    ["rejected", "conflict"],
    false,
  ]);
});
