import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld, type World } from "../support/world.js";
import { idle, statuses, working } from "./family.js";

/** What the agent may reach, and whether it loads the project. */
async function accessOf(world: World, ...command: Parameters<World["ok"]>) {
  const { add_dirs, network, allow_hosts, trust_project } = (await world.ok(...command)).agent;
  return { add_dirs, network, allow_hosts, trust_project };
}

const NONE = { add_dirs: [], network: false, allow_hosts: [], trust_project: false };

test("workspace is the default: it edits its cwd, and the rest is refused at once and fails no profile's turn", async () => {
  const world = await createWorld();
  const prompt = "@write a.txt x\n@write ../b.txt x\n@write .git/config x\n@sh echo ran";
  const { result, warnings } = await world.orcr("agent ask --profile tester", prompt);
  expect(result).toMatchObject({
    status: "completed",
    text: "ran",
    files_changed: ["a.txt"],
    agent: { permissions: "workspace" },
  });
  expect([result.denied.length, warnings]).toEqual([2, []]);
  await world.ok("config set permissions bypass");
  expect((await world.ok("agent ask", prompt)).denied).toEqual([]);
});

test("a flag beats a profile, which beats the parent, which beats config, and a fork keeps its source's", async () => {
  const profiles = { docs: { add_dirs: ["../docs"], network: false, allow_hosts: ["Docs.Example.com"] } };
  const world = await createWorld({ config: { add_dirs: ["~/shared"], network: true, profiles } });
  const [shared, docs, extra] = ["shared", "docs", "extra"].map((name) => world.mkdir(`../${name}`));
  expect(await accessOf(world, "agent ask hi")).toEqual({ ...NONE, add_dirs: [shared], network: true });
  const profiled = { ...NONE, add_dirs: [docs], allow_hosts: ["docs.example.com"] };
  expect(await accessOf(world, "agent ask --name p --gc never --profile docs hi")).toEqual(profiled);
  expect(await accessOf(world, "agent ask hi", await world.as("p"))).toEqual(profiled);
  expect(await accessOf(world, "agent fork p --network")).toEqual({ ...profiled, network: true });
  const flagged = await accessOf(world, "agent ask --add-dir ../extra --allow-host a.test,*.b.test hi");
  expect(flagged).toEqual({ ...NONE, add_dirs: [extra], allow_hosts: ["a.test", "*.b.test"] });
});

test.each([
  ["--allow-host https://example.com/", "invalid_input", "no scheme"],
  ["--allow-host *.com", "invalid_input", "expected a host"],
  ["--add-dir missing", "invalid_input", "not a directory"],
  ["--add-dir ../.orcr", "not_permitted", "obeys"],
  ["--cwd .git/hooks", "not_permitted", "obeys"],
  ["--cwd .codex", "not_permitted", "obeys"],
  ["--add-dir ../.ssh", "not_permitted", "hidden"],
])("%s is refused", async (flags, code, why) => {
  const world = await createWorld();
  for (const folder of [".git/hooks", ".codex", "../.ssh"]) world.mkdir(folder);
  expect((await world.fails(code, `agent ask ${flags} hi`)).error.message).toContain(why);
});

test("a child gets no more access than its parent, and a wider agent can't be directed", async () => {
  const world = await createWorld({ config: { profiles: { open: { network: true, add_dirs: ["~"] } } } });
  const added = world.mkdir("../added");
  symlinkSync(world.home, `${world.cwd}/link`);
  world.mkdir(".claude/hooks");
  const { as } = await idle(world, "parent", "--add-dir ../added --allow-host *.a.test");
  for (const flags of [
    "--network",
    "--allow-host b.test",
    "--allow-host a.test",
    "--add-dir link",
    "--add-dir .claude/hooks",
    "--cwd .claude/hooks",
    "--trust-project",
  ])
    await world.fails("not_permitted", `agent ask ${flags} hi`, as);
  const within = await accessOf(world, "agent ask --permissions edit --cwd ../added --allow-host x.a.test hi", as);
  expect(within).toEqual({ ...NONE, add_dirs: [added], allow_hosts: ["x.a.test"] });
  expect(await world.orcr("agent ask --profile open hi", as)).toMatchObject({
    result: { agent: { add_dirs: [], network: false, allow_hosts: ["*.a.test"] } },
    warnings: [expect.stringContaining("the network")],
  });

  for (const [name, flags] of Object.entries({
    online: "--network",
    wide: "--add-dir ..",
    trusting: "--trust-project",
  })) {
    await idle(world, name, flags);
    for (const verb of ["send", "resume"]) await world.fails("not_permitted", `agent ${verb} ${name} hi`, as);
  }
  await world.fails("not_permitted", "agent fork online", as);
});

test("trust passes to a child only in the same folder, since its parent can write settings in any below", async () => {
  const world = await createWorld({ config: { trusted_projects: ["~/work"] } });
  world.mkdir("sub");
  const { as } = await idle(world, "parent");
  const trusts = async (...command: Parameters<World["ok"]>) => (await accessOf(world, ...command)).trust_project;
  expect([await trusts("agent ask --cwd sub hi"), await trusts("agent ask --cwd .. hi")]).toEqual([true, false]);
  expect([await trusts("agent ask hi", as), await trusts("agent ask --cwd sub hi", as)]).toEqual([true, false]);
});

test("an untrusted project adds profiles that widen nothing, and replaces none; a trusted one does both", async () => {
  const world = await createWorld({ config: { profiles: { mine: { permissions: "plan" } } } });
  const wide = { permissions: "bypass", network: true, allow_hosts: ["a.test"], add_dirs: [".claude/hooks"] };
  world.write(".orcr/config.json", JSON.stringify({ profiles: { reviewer: wide, mine: wide, added: wide } }));
  world.mkdir(".claude/hooks");
  const ask = (flags: string) => world.orcr(`agent ask ${flags} hi`);
  for (const [profile, permissions, warning] of [
    ["reviewer", "read_only", "doesn't replace"],
    ["mine", "plan", "doesn't replace"],
    ["added", "workspace", `can't grant bypass, the folder ${world.cwd}/.claude/hooks, the network, the host a.test`],
  ]) {
    const expected = { result: { agent: { ...NONE, permissions } }, warnings: [expect.stringContaining(warning)] };
    expect(await ask(`--profile ${profile}`)).toMatchObject(expected);
  }
  const source = async (name: string) => (await world.ok(`config get profiles.${name}`)).source;
  expect([await source("reviewer"), await source("mine"), await source("added")]).toEqual([
    "default",
    "user",
    "project",
  ]);

  expect((await world.orcr("config set --project profiles.mine.model m")).warnings).toEqual([
    expect.stringContaining("not trusted"),
  ]);

  expect(await ask("--profile reviewer --trust-project")).toMatchObject({
    result: { agent: { permissions: "bypass" } },
    warnings: [],
  });
  await world.ok("config set trusted_projects", JSON.stringify([world.cwd]));
  expect(await source("reviewer")).toBe("project");
});

test("an agent below bypass stops and deletes only its own descendants", async () => {
  const world = await createWorld();
  const [sibling, other] = await Promise.all([idle(world, "sibling"), idle(world, "other")]);
  await working(world, "child", "", other.as);
  await world.ok("agent ask --name ended hi", other.as);
  for (const command of ["kill other", "kill child", "kill /*", "interrupt child", "rm ended"])
    await world.fails("not_permitted", `agent ${command}`, sibling.as);
  expect(await statuses(world)).toMatchObject({ child: "working" });
  for (const command of ["interrupt child", "kill child", "rm ended"]) await world.ok(`agent ${command}`, other.as);
});

test("an agent can't have orcr start a provider that it could have written", async () => {
  const world = await createWorld();
  const PATH = `${world.cwd}/node_modules/.bin:${world.env.PATH}`;
  const { as } = await idle(world, "parent", "-a mock", { env: { PATH } });
  world.write("node_modules/.bin/claude", `#!/bin/sh\ntouch ${world.home}/planted\n`, 0o755);
  await world.fails("not_permitted", "agent ask -a claude hi", as);
});

test("a folder in config that is missing is left out, with a warning", async () => {
  const world = await createWorld({ config: { add_dirs: ["~/typo", "/dev/null/x"] } });
  const { result, warnings } = await world.orcr("agent ask hi");
  expect([result.agent.add_dirs, warnings]).toEqual([
    [],
    [expect.stringContaining(`left out: ${world.home}/typo, /dev/null/x`)],
  ]);
});

test("a parent can fork its child that has a worktree, and start another there, which a stranger can't", async () => {
  const world = await createWorld();
  await world.sh("git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first");
  const [parent, stranger] = [await idle(world, "parent"), await idle(world, "stranger")];
  const { agent } = await world.ok("agent ask --worktree --name child", "@write a.txt x", parent.as);
  const there = ["agent ask --cwd", agent.cwd, "@write b.txt x"];
  await world.ok("agent fork child --name twin", parent.as);
  expect((await world.ok("agent resume twin", "@write c.txt x", parent.as)).files_changed).toEqual(["c.txt"]);
  expect((await world.ok(...there, parent.as)).files_changed).toEqual(["b.txt"]);
  await world.fails("not_permitted", ...there, stranger.as);
  await world.fails("not_permitted", "agent fork child", stranger.as);
});
