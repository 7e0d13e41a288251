import { join } from "node:path";
import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { editStore } from "../support/store.js";
import { createCheckout, NOTHING } from "../worktrees/checkout.js";

const COMMIT = "@sh echo work > new.txt; git add -A; git commit -qm work";

test("an agent works from HEAD on a branch of its own, and each turn reports where that stands", async () => {
  const world = await createCheckout();
  world.write("lib/a.txt", "uncommitted\n");
  const inHook = { env: { GIT_DIR: join(world.cwd, ".git"), GIT_INDEX_FILE: join(world.cwd, ".git/index") } };
  const first = await world.orcr("agent ask --path fix/a --worktree --cwd lib", "@sh cat a.txt; touch b.txt", inHook);
  const { id, cwd, worktree } = first.result.agent;
  expect(first).toMatchObject({ result: { text: "committed" }, warnings: [expect.stringContaining("dirty")] });
  expect(worktree).toEqual({
    path: join(world.orcrHome, "worktrees", id),
    branch: `orcr/fix-a-${id.slice(0, 8)}`,
    repository: join(world.cwd, ".git"),
    checkout: world.cwd,
    base: world.base,
    head: world.base,
    dirty: true,
    removed: false,
    landed: null,
  });
  expect(cwd).toBe(join(worktree.path, "lib"));

  const { agent } = await world.ok("agent resume fix/a", COMMIT, inHook);
  expect(agent.worktree).toMatchObject({ head: await world.git(`rev-parse ${worktree.branch}`), dirty: false });
  expect(await world.git(`diff --name-only main ${worktree.branch}`)).toBe("lib/b.txt\nlib/new.txt");
  expect([await world.git("rev-parse HEAD"), await world.git("status --short")]).toEqual([world.base, "M lib/a.txt"]);
});

test("in a pane too, a git hook's variables don't lead the agent back to the main checkout", async () => {
  const world = await createCheckout();
  const inHook = { env: { GIT_DIR: join(world.cwd, ".git") } };
  const { agent, text } = await world.ok("agent ask --host tmux --worktree", "@sh git branch --show-current", inHook);
  expect(text).toBe(agent.worktree.branch);
});

test("a worktree is made in a home that lies inside another home's worktree", async () => {
  const world = await createCheckout();
  const env = { ORCR_HOME: world.mkdir("../worktrees/11111111-1111-4111-8111-111111111111/home") };
  expect((await world.ok("agent ask --worktree", "@sh cat lib/a.txt", { env })).text).toBe("committed");
});

test("twelve at once all start, and their worktrees go when they are killed", async () => {
  const world = await createCheckout();
  const runs = Array.from({ length: 12 }, (_, at) =>
    world.ok(`agent run --worktree --path job/${at}`, "@sh cat lib/*"),
  );
  const paths = (await Promise.all(runs)).map(({ agent }) => agent.worktree.path);
  expect(new Set(paths.filter((path) => world.exists(join(path, "lib/a.txt")))).size).toBe(12);
  expect((await world.ok("agent wait job/*")).turns.map(({ text }) => text)).toEqual(Array(12).fill("committed"));
  await world.ok("prune --older-than 0");
  expect(await world.leftovers()).toMatchObject({ registered: 12 });
  const { agents } = await world.ok("agent kill job/*");
  expect(agents.map(({ worktree }) => worktree.removed)).toEqual(Array(12).fill(true));
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("a fan-out gives each item its own, keeps just those with work, and replays under its key", async () => {
  const world = await createCheckout();
  const detached = "@sh git checkout -q --detach; git commit -q --allow-empty -m aside";
  world.write(
    "../items",
    JSON.stringify(["idle", "@write b.txt x", COMMIT, "@write notes.log x", detached, "@fail no"]),
  );
  const command = "fanout --items ../items --key k {item}";
  const { result } = await world.fails("agent_failed", command, "--worktree");
  const worktrees = result.items.map(({ turn }) => turn.agent.worktree);
  await world.quiet();
  expect(worktrees.map(({ path }) => world.exists(path))).toEqual([false, true, true, true, true, false]);

  await world.git("commit -q --allow-empty -m later");
  const again = (await world.fails("agent_failed", command, "--worktree")).result.items.map(({ turn }) => turn);
  expect(again.map(({ replayed }) => replayed)).toEqual([true, true, true, true, true, false]);
  expect(again.map(({ agent }) => agent.worktree)).toMatchObject(worktrees.map(({ path, base }) => ({ path, base })));
  await world.fails("key_conflict", command);
  await world.quiet();
  expect(await world.leftovers()).toMatchObject({ registered: 4, folders: 4 });
});

test.each(["skip-worktree", "assume-unchanged"])("an edit to a file that is marked %s is work", async (mark) => {
  const world = await createCheckout();
  const { agent } = await world.ok(
    "agent ask --worktree",
    `@sh git update-index --${mark} lib/a.txt; echo x > lib/a.txt`,
  );
  await world.quiet();
  expect(world.read(join(agent.cwd, "lib/a.txt"))).toBe("x\n");
});

test("a removed worktree comes back for a follow-up or a fork, and stays while the fork lives", async () => {
  const world = await createCheckout();
  const { agent } = await world.ok("agent ask --name a --worktree --key k", "hi");
  await world.untilAgent("a", { worktree: { removed: true } });
  expect(await world.ok("agent ask --name a --worktree --key k", "hi")).toMatchObject({ replayed: true });
  expect(await world.ok("agent resume a", "@sh cat lib/a.txt")).toMatchObject({ text: "committed" });
  await world.quiet();
  expect(await world.leftovers()).toEqual(NOTHING);

  await world.ok("agent fork a --name b");
  await world.fails("invalid_state", "agent rm a");
  expect(await world.ok("agent resume b", "@sh pwd")).toMatchObject({ text: agent.cwd });
  await world.ok("agent kill b");
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("garbage collection cleans up with no command, and a queued agent has no worktree to clean up", async () => {
  const world = await createCheckout({ config: { park_after: "1ms", reap_after: "1ms", max_live: 1 } });
  const gate = world.gate();
  const { agent } = await world.ok("agent run --worktree", gate.prompt);
  const queued = await world.ok("agent run --name queued --worktree", "hi");
  expect(queued.agent.worktree).toMatchObject({ head: null, dirty: null });
  await world.ok("agent kill queued");
  expect(world.exists(agent.cwd)).toBe(true);
  gate.open();
  await expect.poll(world.processes).toEqual([]);
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("rm and prune keep an agent that has left work, until that is merged or dropped", async () => {
  const world = await createCheckout();
  const merged = (await world.ok("agent ask --name merged --worktree", COMMIT)).agent.worktree;
  const gate = world.gate();
  await world.ok("agent run --name dropped --worktree", `${COMMIT}; touch more.txt\n${gate.prompt}`);
  await gate.reached();
  expect((await world.agent("dropped")).worktree.dirty).toBeNull();
  const [{ worktree: dropped }] = (await world.ok("agent kill dropped")).agents;
  expect(dropped).toMatchObject({ dirty: true, removed: false, head: await world.git(`rev-parse ${dropped.branch}`) });
  await world.git(`-C ${dropped.path} commit -q --amend -m other`);
  expect((await world.ok("prune --older-than 0")).kept).toMatchObject([{ reason: "worktree" }, { reason: "worktree" }]);

  await world.git(`merge -q ${merged.branch}`);
  const pruned = { agents: [{ path: "merged" }], kept: [{ path: "dropped" }] };
  expect(await world.ok("prune --older-than 0 --dry-run")).toMatchObject(pruned);
  expect(world.exists(merged.path)).toBe(true);
  expect(await world.ok("prune --older-than 0")).toMatchObject(pruned);

  const { error } = await world.fails("invalid_state", "agent rm dropped");
  expect(error.message).toContain("has uncommitted changes (more.txt)");
  expect(error.hint).toBe(
    "Keep that with `orcr agent land /dropped`, or give it up with `orcr agent rm --force /dropped`.",
  );
  await world.git(`worktree remove --force ${dropped.path}`);
  await world.ok("agent rm dropped");
  expect(await world.leftovers()).toEqual({ ...NOTHING, branches: [dropped.branch] });
});

test("where there is nothing to start from, nothing is stored", async () => {
  const world = await createCheckout();
  world.write("untracked/file", "");
  await world.git("init -q ../empty");
  for (const [cwd, cause] of Object.entries({
    "../tmp": "not a git repo",
    "../empty": "no commit",
    untracked: "HEAD",
  })) {
    const { error } = await world.fails("invalid_input", `agent run --worktree --cwd ${cwd} hi`);
    expect(error.message).toContain(cause);
  }
  expect((await world.ok("agent ls --all")).agents).toEqual([]);
});

test("a checkout that fails says why, and can be tried again", async () => {
  const world = await createCheckout();
  await world.git("branch orcr");
  const { error } = await world.fails("agent_failed", "agent ask --name a --worktree", "hi");
  expect(error.message).toContain("refs/heads/orcr");
  await world.git("branch -d orcr");
  expect(await world.ok("agent resume a --recover", "@sh cat lib/a.txt")).toMatchObject({ text: "committed" });
});

/** An agent `a` whose checkout has begun and never ends, and the verb that waits for it. */
async function stuckInCheckout(flags = "") {
  const world = await createCheckout();
  world.write(".git/info/attributes", "*.txt filter=slow");
  await world.git(`config filter.slow.smudge 'touch ${world.home}/reached; sleep 600'`);
  const asking = world.start(`agent ask --name a --worktree --permissions bypass ${flags}`, "hi");
  await expect.poll(() => world.exists("../reached")).toBe(true);
  return { world, asking };
}

test("a kill in the middle of a checkout leaves nothing", async () => {
  const { world, asking } = await stuckInCheckout();
  expect((await world.leftovers()).folders, "its lock is not among the worktrees").toBe(1);
  await world.ok("agent kill a");
  expect((await asking.outcome()).result).toMatchObject({ status: "killed", delivery: "not_sent" });
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("of a kill and a runner that both clean up, only the first writes to the repository", async () => {
  const world = await createCheckout();
  world.write("../bin/git", `#!/bin/sh\necho "$*" >> ${world.home}/ran\nexec ${world.stage}/system/git "$@"\n`, 0o755);
  const hold = world.hold();
  await world.ok("agent run --name a --worktree --permissions bypass", `@sh ${hold.command}`);
  await hold.reached();
  await world.ok("agent kill a");
  await world.quiet();
  expect(world.read("../ran").match(/worktree remove|branch --delete/g)).toEqual([
    "worktree remove",
    "branch --delete",
  ]);
});

test("a timeout ends a checkout with no verb or alarm to notice it", async () => {
  const { world, asking } = await stuckInCheckout("--timeout 1h");
  asking.child.kill("SIGKILL");
  await asking.done;
  for (const { pid, role } of world.processes()) if (role?.startsWith("alarm")) kill(pid);
  editStore(world, "UPDATE turns SET deadline_at = 0");
  await expect.poll(world.processes).toEqual([]);
  expect((await world.fails("timeout", "agent wait a")).result.turns).toMatchObject([{ delivery: "not_sent" }]);
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("in a pane it stays for as long as the TUI", async () => {
  const world = await createCheckout();
  const { agent, text } = await world.ok("agent ask --name a --worktree --host tmux --gc never", "@sh pwd");
  expect([text, agent.worktree.dirty]).toEqual([agent.cwd, false]);
  await world.ok("agent kill a");
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("a provider that replays its own transcript gets the worktree back for that", async () => {
  const world = await createCheckout({ programs: ["gemini"] });
  await world.ok("agent ask --name a --worktree", "@say plum");
  await world.untilAgent("a", { worktree: { removed: true } });
  expect(await world.ok("agent logs a --last-response")).toMatchObject({ text: "plum" });
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("an edit agent can give its child one and go on directing it, and a read-only agent can't", async () => {
  const world = await createCheckout();
  await world.ok("agent ask --name editor --gc never --permissions edit", "hi");
  await world.ok("agent ask --name reader --gc never --permissions read_only", "hi");
  const editor = await world.as("editor");
  await world.ok("agent ask --name child --worktree", "@write b.txt x", editor);
  expect((await world.ok("agent resume child", "hi", editor)).agent.worktree.dirty).toBe(true);
  await world.fails("not_permitted", "agent ask --worktree", "hi", await world.as("reader"));
});

test("the real claude, which files a session by its cwd, is resumed in a worktree that was made anew", async () => {
  const world = await createCheckout({ programs: ["claude"] });
  await world.ok("agent ask --name a --worktree --permissions edit", "@say hi");
  await world.untilAgent("a", { worktree: { removed: true } });
  const { agent, continuity } = await world.ok("agent resume a", "@write b.txt x");
  expect([continuity, agent.worktree.dirty]).toEqual(["verified", true]);
  expect([world.exists(join(agent.cwd, "b.txt")), world.exists("b.txt")]).toEqual([true, false]);
});
