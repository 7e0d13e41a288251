import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createCheckout, NOTHING } from "../../worktrees/checkout.js";

const masked = (envelope: object) => JSON.parse(JSON.stringify(envelope).replace(/\b[0-9a-f]{40}\b/g, "<commit>"));

test("it fast-forwards or merges, runs no hook, and keeps the user's uncommitted work", async () => {
  const world = await createCheckout();
  await world.commit({ staged: "1\n", unstaged: "1\n", gone: "1\n" });
  const hooks = "pre-commit commit-msg post-commit pre-merge-commit post-merge post-checkout post-index-change";
  await world.work("fix/a", "echo a > lib/a.txt; rm gone; echo x > 'ü \"x'; ln -s lib link; install /dev/null run");
  await world.work("fix/b", "echo b > b");
  await world.script(`echo 2 > staged; git add staged; echo 2 > unstaged; echo 2 > untracked
    git config merge.ff false; git config merge.autoStash true; git config branch.main.mergeOptions --squash
    for hook in ${hooks} reference-transaction; do
      printf '#!/bin/sh\ntouch ~/hooked\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook
    done`);
  const { envelope, result } = await world.orcr("agent land fix/* --check true");
  await expectGolden(world, "agent/land.json", masked(envelope));
  expect(world.exists("../hooked")).toBe(false);
  expect(await world.log()).toEqual(["first", "mine", "Do fix/a", "Merge fix/b: Do fix/b"]);
  expect(result.landings.map(({ commit }) => commit).join("\n")).toBe(await world.git("rev-parse HEAD~ HEAD"));
  expect(await world.status()).toBe("M  staged\n M unstaged\n?? untracked");
  expect(await world.script("cat link/a.txt b ü*; ./run; test ! -e gone")).toBe("a\nb\nx");
  expect(await world.leftovers()).toEqual(NOTHING);
  expect((await world.agent("fix/b")).worktree).toMatchObject({
    removed: true,
    landed: { into: "main", commit: result.landings[1].commit },
  });
  expect((await world.ok("agent land fix/a")).landings).toMatchObject([{ status: "empty", commit: null }]);
  expect((await world.fails("invalid_state", "agent undo fix/a")).error.hint).toContain("git revert");
});

test("a conflict changes nothing, and names its files", async () => {
  const world = await createCheckout();
  await world.work("a", "echo theirs > lib/a.txt; echo new > new");
  const head = await world.commit({ "lib/a.txt": "mine\n" });
  const { envelope, code } = await world.orcr("agent land a");
  await expectGolden(world, "errors/merge_conflict.json", envelope);
  expect([code, await world.git("rev-parse HEAD"), await world.status()]).toEqual([4, head, ""]);
});

test("they land in path order, and one that can't stops no other", async () => {
  const world = await createCheckout();
  const prompts = {
    1: "hi",
    2: "@write lib/a.txt early",
    3: "@write half x\n@fail no",
    10: "@write lib/a.txt late",
    11: "@write last x",
  };
  await Promise.all(
    Object.entries(prompts).map(([n, prompt]) => world.orcr(`agent ask --worktree --path x/${n}`, prompt)),
  );
  const { result, error } = await world.fails("merge_conflict", "agent land x/*");
  expect(result.landings).toMatchObject([
    { path: "x/1", status: "empty" },
    { path: "x/2", status: "landed" },
    { status: "rejected", reason: "Its last turn ended as failed. To land it all the same: orcr agent land /x/3" },
    { path: "x/10", status: "conflict" },
    { path: "x/11", status: "landed" },
  ]);
  expect(error.details).toEqual({ paths: ["x/3", "x/10"], files: ["lib/a.txt"] });
  expect(world.names()).toEqual([".git", ".gitignore", "last", "lib"]);
  expect(await world.leftovers()).toMatchObject({ registered: 2, folders: 2 });
  const [{ reason }] = (await world.fails("output_invalid", "agent land x/3* --check", "! ls half")).result.landings;
  expect(reason).toMatch(/mend it: orcr agent land \/x\/3 --check '! ls half' --resolve$/);
  const checked = await world.fails("output_invalid", "agent land x/3 --check", "! ls half");
  expect(checked.result.landings).toMatchObject([{ reason: "The check `! ls half` exited with code 1.\nhalf" }]);
  expect((await world.ok("agent land x/3")).landings).toMatchObject([{ status: "landed" }]);
});

test("a squash is one commit, and the agent can land again, whether or not its worktree stayed", async () => {
  const world = await createCheckout();
  await world.work("a", "echo 1 > n; git add n; git commit -qm own; echo 2 > n; echo x > x.log");
  const first = await world.orcr("agent land a --squash --message", "One\n\nBecause.");
  expect(first.warnings).toEqual([
    "The worktree of a stays, since it has files that git ignores or skips (x.log). " +
      "Move out what you want to keep, or give it up with `orcr agent rm --force /a`.",
  ]);
  expect(await world.git("log -1 --format=%B")).toBe("One\n\nBecause.");
  await world.ok("agent resume a", "Two\n@sh echo 3 > n; rm x.log");
  await world.ok("agent land a --squash");
  expect(await world.leftovers()).toEqual(NOTHING);
  expect((await world.ok("agent resume a", "Three\n@sh cat n; echo 4 > n")).text).toMatch(/3$/);
  await world.ok("agent land a");
  expect(await world.git("log --reverse --format=%s")).toBe("first\nOne\nTwo\nThree");
  expect([world.read("n"), await world.leftovers()]).toEqual(["4\n", NOTHING]);
});

test("--into moves a branch wherever it is checked out, and a detached HEAD moves too, with no identity", async () => {
  const world = await createCheckout();
  await world.git("branch nowhere; git worktree add -q ../other -b elsewhere");
  const [{ worktree }] = await Promise.all(["a", "b", "c"].map((name) => world.work(name, `touch ${name}`)));
  for (const into of ["missing", "HEAD", worktree.branch])
    await world.fails("invalid_input", "agent land a --into", into);
  await world.ok("agent land a --into nowhere");
  await world.ok("agent land b --into elsewhere");
  expect([await world.log("nowhere"), await world.log("elsewhere")]).toEqual([
    ["first", "Do a"],
    ["first", "Do b"],
  ]);
  expect([world.exists("../other/b"), await world.status("../other"), await world.status()]).toEqual([true, "", ""]);

  await world.git("checkout -q --detach; git config user.useConfigOnly true; rm ~/.gitconfig");
  expect((await world.ok("agent land c")).landings).toMatchObject([{ status: "landed", into: "HEAD" }]);
  expect(await world.git("log -1 --format='%s, %an <%ae>'")).toBe("Do c, orcr <orcr@localhost>");
  expect([await world.log("main"), await world.leftovers()]).toEqual([["first"], { ...NOTHING, registered: 1 }]);
});

test("it overwrites no file of the user's, be it changed, untracked or ignored", async () => {
  const world = await createCheckout();
  await world.commit({ "tracked/file": "" });
  await world.work(
    "a",
    "rm -r .gitignore tracked; mkdir in.log; touch lib/a.txt new my.log dir.log in.log/x tracked; echo a > lib/a.txt",
  );
  const mine = ["dir.log/x", "in.log", "lib/a.txt", "my.log", "new", "tracked/x.log"];
  for (const path of mine) world.write(path, "mine");
  const { result, error } = await world.fails("merge_conflict", "agent land a --resolve");
  expect(result.landings).toMatchObject([
    { conflicts: ["dir.log", "in.log/x", "lib/a.txt", "my.log", "new", "tracked"], retries: 0 },
  ]);
  expect(error.hint).toContain("Commit, stash or move those files");
  expect(mine.map(world.read)).toEqual(mine.map(() => "mine"));
  await world.script(`rm -r dir.log ${mine.slice(1).join(" ")}; git checkout -q lib`);
  await world.ok("agent land a");
  expect(await world.status()).toBe("");
});

test("it refuses an agent in mid-turn and a checkout in mid-merge, and an idle agent goes on afterwards", async () => {
  const world = await createCheckout();
  const gate = world.gate("../gate");
  await world.ok("agent ask --name plain hi");
  expect((await world.fails("invalid_state", "agent land plain")).error.message).toContain("no worktree");
  await world.ok("agent run --name a --worktree", `@write a 1\n${gate.prompt}`);
  await gate.reached();
  expect((await world.fails("invalid_state", "agent land a")).error.message).toContain("in the middle of a turn");
  await world.fails("invalid_state", "agent land *");
  await world.work("b", "touch b");
  await world.fails("invalid_state", "agent land a b");
  expect((await world.fails("output_invalid", "agent land *")).result.landings).toMatchObject([
    { status: "rejected", reason: expect.stringContaining("in the middle of a turn") },
    { status: "landed" },
  ]);
  gate.open();
  await world.ok("agent wait a");
  await world.git("merge -q --no-ff --no-commit $(git commit-tree -p HEAD -m side HEAD^{tree})");
  expect((await world.fails("invalid_state", "agent land a")).error.message).toContain("in the middle of a merge");
  await world.git("merge --abort");
  expect(await world.orcr("agent land a")).toMatchObject({ ok: true, warnings: [] });
  expect([(await world.agent("a")).status, await world.leftovers()]).toEqual(["idle", NOTHING]);
  expect(await world.ok("agent resume a", "@sh cat a")).toMatchObject({ text: "1" });
});

test("an agent's own commits land from whichever branch it is on, but not half a rebase", async () => {
  const world = await createCheckout();
  const own = "git switch -qc topic; touch a; git add a; git commit -qm own";
  const { cwd } = await world.work("a", `${own}; git rebase -q --exec false HEAD~ || true`, "--permissions bypass");
  expect((await world.fails("output_invalid", "agent land a")).error.message).toContain("in the middle of a rebase");
  await world.git(`-C ${cwd} rebase --abort`);
  await world.fails("invalid_input", "agent land a --into topic");
  const sign = `echo '\n[GNUPG:] SIG_CREATED ' >&2; cat >/dev/null; echo signature`;
  await world.git(
    `config commit.gpgSign true; git config gpg.program ${world.write("../sign", `#!/bin/sh\n${sign}`, 0o755)}`,
  );
  await world.ok("agent land a --message Named");
  expect(await world.git("cat-file commit HEAD")).toContain("gpgsig signature");
  expect([await world.log(), await world.log("HEAD^2")]).toEqual([
    ["first", "Named"],
    ["first", "own"],
  ]);
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("landings at the same time take turns, and each agent's work lands once", async () => {
  const world = await createCheckout();
  await Promise.all(["a", "b"].map((name) => world.work(name, `touch ${name}`)));
  const calls = await Promise.all(["a b", "b", "a"].map((targets) => world.ok(`agent land ${targets} --squash`)));
  const statuses = calls.flatMap(({ landings }) => landings.map(({ path, status }) => `${path} ${status}`));
  expect(statuses.sort()).toEqual(["a empty", "a landed", "b empty", "b landed"]);
  expect([(await world.log()).sort(), await world.status()]).toEqual([["Do a", "Do b", "first"], ""]);
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("a resumed workflow is shown its landing again, and nothing lands twice", async () => {
  const world = await createCheckout();
  const steps = `orcr agent ask --name a --worktree '@write a 1' >/dev/null
    orcr agent land a --squash | jq -c '.result.landings[] | [.status, .commit]'; test -e ~/mended`;
  await world.fails("run_failed", "workflow run w -- sh -c", steps);
  const head = await world.git("rev-parse HEAD");
  world.write("../mended", "");
  expect(JSON.parse((await world.ok("workflow resume w")).stdout)).toEqual(["landed", head]);
  expect([await world.git("rev-parse HEAD"), await world.leftovers()]).toEqual([head, NOTHING]);
});

test("landed work can land elsewhere, and again after a reset, but not in a branch that is being rebased", async () => {
  const world = await createCheckout();
  await world.git("branch other");
  await world.work("a", "touch a");
  const statusOf = async (flags = "") => (await world.ok(`agent land a ${flags}`)).landings[0].status;
  expect([await statusOf(), await statusOf()]).toEqual(["landed", "empty"]);
  await world.git(`reset -q --hard ${world.base}`);
  expect([await statusOf(), await statusOf("--into other")]).toEqual(["landed", "landed"]);
  expect([await world.log(), await world.log("other")]).toEqual(Array(2).fill(["first", "Do a"]));
  await world.sh("git rebase --exec false HEAD~");
  expect((await world.fails("invalid_state", "agent land a --into main")).error.message).toContain("a rebase");
});

test.each([
  "git init -q --separate-git-dir ../apart",
  "mv .git ../apart; echo 'gitdir: ../apart' > .git; git config core.worktree \"$PWD\"",
])("it lands in a checkout whose git directory lies apart: %s", async (move) => {
  const world = await createCheckout();
  await world.script(move);
  await world.work("a", "touch a");
  await world.ok("agent land a");
  expect([world.exists("a"), await world.status()]).toEqual([true, ""]);
});
