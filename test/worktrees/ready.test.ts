import { join } from "node:path";
import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { createCheckout, NOTHING } from "./checkout.js";

const LIST = "find . -path '*/.git' -prune -o ! -type d -printf '%P %y %m\\n' | sort";

test("the ignored files that .worktreeinclude lists are copied, and never landed", async () => {
  const world = await createCheckout({ config: { hidden_paths: ["~/work/conf/key"] } });
  await world.commit({ "old.env": "tracked" });
  await world.git("branch start; git rm -q old.env");
  world.write(".gitignore", "*.env\n*.log\nconf/\nvendor/\n");
  await world.git("commit -qam ignore");
  world.write(".worktreeinclude", "# Mine\n*.env\n!not.env\nconf/\nvendor\nloose\n");
  for (const path of ["lib/a.env", "old.env", "not.env", "loose", "x.log", "conf/key"]) world.write(path, "mine");
  world.write("conf/deep/run", "", 0o700);
  await world.script("ln -s /etc conf/link; git init -q vendor/repo; touch vendor/repo/file");

  // The rules of `start` ignore none of the copies.
  const prompt = `@sh ${LIST}; cat old.env; touch new; git add -A 2>/dev/null lib new`;
  const { text } = await world.ok("agent ask --name a --worktree --base start", prompt);
  expect(text.split("\n")).toEqual([
    ...[".gitignore f 644", "conf/deep/run f 700", "conf/link l 777", "lib/a.env f 644", "lib/a.txt f 644"],
    ...["old.env f 644", "vendor/repo/file f 644", "tracked"],
  ]);
  await world.ok("agent land a");
  expect(await world.git("diff --name-only HEAD~")).toBe("new");
  expect(await world.leftovers()).toEqual(NOTHING);

  await world.work("b", "cp conf/key b; echo more >> lib/a.env; echo more > vendor/repo/file", "--permissions bypass");
  const { warnings } = await world.orcr("agent land b");
  expect(warnings).toEqual([expect.stringContaining("ignores or skips (lib/a.env, vendor/repo/)")]);
  expect([world.read("b"), world.read("lib/a.env")]).toEqual(["mine", "mine"]);
});

test("a list that Windows has saved means the same, and a file that can't be read is named", async () => {
  const world = await createCheckout();
  world.write(".worktreeinclude", Buffer.from("\ufeffa.log \r\n\r\n./ü.log\t\r\n", "utf16le"));
  for (const path of ["a.log", "b.log", "ü.log"]) world.write(path, "", 0o200);
  const { error } = await world.fails("agent_failed", "agent ask --name a --worktree hi");
  expect(error.message).toContain(`lists ${world.cwd}/a.log, which can't be copied (EACCES)`);
  await world.script("chmod 600 *.log");
  expect((await world.ok("agent resume a --recover", "@sh echo *.log")).text).toBe("a.log ü.log");
});

test("--setup runs once in each checkout, and what it makes is no work of the agent's", async () => {
  const world = await createCheckout();
  const setup = "echo $ORCR_PATH $(basename $PWD) >> ~/runs; echo 1 | tee deps.log made mended >> a.txt";
  const first = await world.ok("agent ask --name a --gc never --worktree --cwd lib --setup", setup, "@write mended 2");
  expect(first.changes.files).toMatchObject([{ path: "mended", status: "modified" }]);
  await world.ok("agent resume a", "@write deps.log 2");
  expect(world.read("../runs")).toBe("a lib\n");
  expect(await world.orcr("agent land a")).toMatchObject({ ok: true, warnings: [] });
  expect(await world.git("diff --name-only HEAD~")).toBe("lib/mended");
  expect(await world.leftovers()).toEqual(NOTHING);
  expect(await world.ok("agent resume a", "@sh cat made")).toMatchObject({ text: "1", changes: { files: [] } });
  expect(world.read("../runs")).toBe("a lib\na lib\n");
});

test("a profile's setup runs if it is the user's, or a trusted project's", async () => {
  const world = await createCheckout({ config: { profiles: { mine: { setup: "echo mine > x.log" } } } });
  await world.commit({
    ".orcr/config.json": JSON.stringify({ profiles: { theirs: { setup: "echo theirs > x.log" } } }),
  });
  const ask = (flags: string) => world.orcr(`agent ask ${flags}`, "@sh cat x.log || echo none");
  const outcomes = await Promise.all(
    ["mine --worktree", "theirs --worktree --trust-project", "theirs --worktree --permissions bypass", "mine"].map(
      (flags) => ask(`--profile ${flags}`),
    ),
  );
  expect(outcomes.map(({ result }) => result.text)).toEqual(["mine", "theirs", "none", "none"]);
  expect(outcomes[2].warnings).toEqual([expect.stringContaining("setup command of its profile theirs is not run")]);
  await world.fails("usage", "agent ask --setup true hi");
});

test("a setup that fails, overruns or is killed ends the turn, and leaves no work", async () => {
  const world = await createCheckout();
  const failing = "sleep 600 & touch half; echo no such package >&2; test -e ~/mended";
  const { error, result } = await world.fails("agent_failed", "agent ask --name a --worktree --setup", failing, "hi");
  expect(error.message).toContain("exited with code 1.\nno such package");
  expect(result.delivery).toBe("not_sent");
  world.write("../mended", "");
  expect(await world.ok("agent resume a --recover", "@sh ls half")).toMatchObject({ text: "half" });

  await world.fails("timeout", "agent ask --worktree --timeout 1s --setup", "touch half; sleep 600", "hi");
  const [hold, env] = [world.hold(), { API_TOKEN: "tok_0123456789abcdefgh" }];
  await world.ok("agent run --name b --worktree --setup", `touch half; echo at $API_TOKEN; ${hold.command}`, "hi", {
    env,
  });
  await hold.reached();
  await world.ok("agent kill b");
  const { events } = await world.ok("agent inspect b");
  expect(events.find(({ type }) => type === "notice").data.message).toMatch(/\nat \[API_TOKEN\]$/);
  await world.quiet();
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("what a setup had made when orcr was killed is not landed either", async () => {
  const world = await createCheckout();
  const hold = world.hold();
  await world.ok("agent run --name a --worktree --setup", `test -e half || touch half; ${hold.command}`, "hi");
  await hold.reached();
  for (const { pid, role } of world.processes()) if (role?.startsWith("runner")) kill(pid);
  await world.fails("agent_lost", "agent wait a");
  hold.open();
  await world.ok("agent resume a --recover", "@write new x");
  await world.ok("agent land a");
  expect(await world.git("diff --name-only HEAD~")).toBe("new");
});

test("--base picks the start, is part of a key's terms, and lands only with work", async () => {
  const world = await createCheckout();
  await world.git("switch -qc side");
  const side = await world.commit({ side: "" });
  await world.git("tag -am v1 v1; git switch -q main");
  for (const base of ["missing", "^main", "main..side", "main:lib", "--all"])
    await world.fails("invalid_input", `agent ask --worktree --base=${base} hi`);
  const { worktree } = await world.work("a", "test -e side && touch x.log", "--base v1 --key k");
  expect([worktree.base, world.exists(join(worktree.path, "x.log"))]).toEqual([side, true]);
  await world.fails(
    "key_conflict",
    "agent ask --worktree --path a --base main --key k",
    "Do a\n@sh test -e side && touch x.log",
  );
  expect((await world.ok("agent land a")).landings).toMatchObject([{ status: "empty" }]);
  await world.ok("agent resume a", "@sh mv x.log x");
  expect((await world.orcr("agent land a")).warnings).toEqual([expect.stringContaining("which main lacked")]);
  expect(await world.git("ls-files side x")).toBe("side\nx");
});

test("a copy or a repository that the agent has committed doesn't land, and its edit to a setup's file is kept", async () => {
  const world = await createCheckout();
  await world.commit({ ".gitignore": ".env\n", ".worktreeinclude": ".env\n" });
  world.write(".env", "KEY=1\n");
  const nest = "git init -q app; git -C app commit -q --allow-empty -m own";
  await Promise.all([
    world.work("copy", "git add -A; git commit -qm all", `--permissions bypass --base ${world.base}`),
    world.work("nest", `${nest}; git add -A; git commit -qm all`, "--permissions bypass"),
  ]);
  expect((await world.fails("output_invalid", "agent land copy nest --squash")).result.landings).toMatchObject([
    { status: "rejected", reason: expect.stringContaining("copied in: .env.") },
    { status: "rejected", reason: expect.stringContaining("of its own: app.") },
  ]);
  await world.ok(
    "agent ask --name edit --worktree --setup",
    "echo 1 >> .env.local; echo .env.local >> $(git rev-parse --git-path info/exclude)",
    "@sh echo 2 > .env.local",
  );
  await world.fails("invalid_state", "agent rm edit");
  await world.ok("agent land edit");
  await world.ok("agent rm edit");
});

test("the setup of a team's member can write its data directory", async () => {
  const world = await createCheckout();
  const setup = 'echo made > "$ORCR_AGENT_DATA_DIR/log"';
  const { items } = await world.ok('fanout --items ["a"] --worktree --setup', setup, "-p", "{item}");
  expect(world.read(`${items[0].turn.agent.data_dir}/log`)).toBe("made\n");
});
