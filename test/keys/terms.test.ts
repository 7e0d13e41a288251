import { expect, test } from "vitest";
import ask from "../../src/verbs/agent/ask.js";
import { parametersOf } from "../../src/verbs/shared/parameters.js";
import { filesWith } from "../secrets/leaks.js";
import { createRunWorld } from "../support/runs.js";
import { editStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

const differs = async (world: World, command: string) =>
  (await world.fails("key_conflict", command)).error.details.differs;
const server = (token: string, program = "scripted-mcp") =>
  JSON.stringify({ mcpServers: { docs: { command: program, env: { API_TOKEN: token } } } });

/** The flags of `agent ask` that a key leaves free, or that other tests vary. */
const OTHER_FLAGS = `prompt prompt-file key name path label surface host gc detach work-item wait fail-blocked timeout
  max-iterations max-tokens max-budget-usd retries on-limit agent mcp-config worktree base setup with-changes
  context fallback image`.split(/\s+/);
const VALUES: Record<string, string> = {
  persona: "strict",
  profile: "reviewer",
  permissions: "read_only",
  "allowed-tools": "read",
  model: "big",
  effort: "high",
  cwd: "more",
  "add-dir": "more",
  "allow-host": "example.com",
  env: "TARGET=staging",
  schema: "{}",
  check: "true",
};
const TERMS: Record<string, string> = { "add-dir": "add_dirs", "allow-host": "allow_hosts" };

// A new flag fails here until it has a value above, if it needs one, or a place among the others.
test.each(
  parametersOf(ask)
    .map(({ flag }) => flag.slice(2))
    .filter((name) => !OTHER_FLAGS.includes(name)),
)("--%s is a conflict that names it, whichever call gave it", async (name) => {
  const world = await createWorld({ config: { permissions: "bypass" } });
  world.mkdir("more");
  const [flags, terms] = [`--${name} ${VALUES[name] ?? ""}`, [TERMS[name] ?? name.replaceAll("-", "_")]];
  await world.ok("agent ask --key plain {}");
  expect(await differs(world, `agent run --key plain {} ${flags}`)).toEqual(terms);
  await world.ok(`agent ask --key named {} ${flags}`);
  expect((await world.ok(`agent ask --key named {} ${flags}`)).replayed).toBe(true);
  expect(await differs(world, "agent ask --key named {}")).toEqual(terms);
});

test("a conflict lists all that differs, but limits and where the agent is found may", async () => {
  const world = await createWorld();
  await world.sh("git init -q; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first");
  await world.ok("agent ask --key k hello");
  const free = "--name a --label b --gc never --detach --timeout 9m --max-iterations 9 --max-tokens 999 --retries 0";
  expect(
    (await world.ok(`agent ask --key k hello ${free} --max-budget-usd 1 --on-limit wait --fallback mock:b`)).replayed,
  ).toBe(true);
  expect(await differs(world, "agent ask --key k bye --persona kind --worktree")).toEqual([
    "persona",
    "prompt",
    "worktree",
  ]);
  expect(await differs(world, "agent send main --key k bye")).toEqual(["verb"]);
});

test("a worktree's base and setup are terms, and so is a patch in the prompt", async () => {
  const world = await createWorld();
  await world.sh("git init -q; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first");
  await world.ok("agent ask --name a --key k --worktree hello");
  const more = "--base HEAD --setup true --with-changes a";
  expect(await differs(world, `agent ask --key k --worktree hello ${more}`)).toEqual(["base", "prompt", "setup"]);
});

test("resume, send, fork, fanout and verify say what differs too", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a --gc never hello");
  const cases = [
    ["agent resume a more", "--env TARGET=staging", "env"],
    ["agent fork a more", "--permissions read_only", "permissions"],
    ["agent fork a", "--effort high", "effort"],
    ['fanout --items ["x","y"] {item}', "--allowed-tools read", "allowed_tools"],
    ['verify --skeptics 1 {"verdict":"upheld","evidence":"seen"}', "--persona strict", "persona"],
    ["agent send a note", "--raw", "raw"],
  ];
  for (const [index, [command, flags, term]] of cases.entries()) {
    await world.ok(`${command} --key k${index}`);
    expect(await differs(world, `${command} --key k${index} ${flags}`)).toEqual([term]);
    expect((await world.ok(`${command} --key k${index}`)).replayed).toBe(true);
  }
  expect(await differs(world, 'fanout --items ["x"] {item} --key k3')).toEqual(["list"]);
});

test("a new default conflicts with nothing, nor does naming what the first call got, or a later mode", async () => {
  const world = await createWorld({ programs: ["codex"], config: { default_provider: "mock" } });
  const { agent } = await world.ok("agent ask --name a --key k hello");
  await world.ok("agent mode a plan");
  for (const setting of [
    "providers.mock.model newer",
    "permissions read_only",
    "network true",
    "default_provider codex",
  ]) {
    await world.ok(`config set ${setting}`);
    expect(await world.ok("agent ask --key k hello")).toMatchObject({ replayed: true, agent: { id: agent.id } });
  }
  expect((await world.ok(`agent ask --key k hello -a mock --permissions ${agent.permissions}`)).replayed).toBe(true);
  expect(await differs(world, "agent ask --key k hello -a codex")).toEqual(["provider"]);
});

test("a default provider that is not installed fails only a call that would start something", async () => {
  const world = await createWorld({ config: { default_provider: "mock" } });
  const calls = ["agent ask hello --max-budget-usd 1 --key", 'fanout --items ["x"] {item} --key'];
  for (const [at, call] of calls.entries()) await world.ok(`${call} k${at}`);
  await world.ok("config set default_provider codex");
  expect((await world.ok(`${calls[0]} k0`)).replayed).toBe(true);
  expect((await world.ok(`${calls[1]} k1`)).items[0].turn.replayed).toBe(true);
  for (const call of calls) await world.fails("integration_missing", `${call} new`);
  expect((await world.ok("agent ls --all")).agents).toHaveLength(2);
});

test("a new secret, or the same tools in another order, is the same request, and no secret is kept", async () => {
  const world = await createWorld({ programs: ["claude", "scripted-mcp"], config: { default_provider: "claude" } });
  const askWith = (secret: string, tools: string) =>
    world.ok(
      `agent ask --key k hello --allowed-tools ${tools} --env MY_TOKEN=${secret} --mcp-config ${server(secret)}`,
    );
  await askWith("first-s3cret-value", "read,search");
  expect((await askWith("second-s3cret-value", "search,read")).replayed).toBe(true);
  const other = `agent ask --key k hello --allowed-tools read,search --mcp-config ${server("first-s3cret-value", "false")}`;
  expect(await differs(world, other)).toEqual(["mcp_servers"]);
  expect(await differs(world, "agent ask --key k hello --allowed-tools read,search")).toEqual(["mcp_servers"]);
  expect(filesWith(world, "s3cret")).toEqual([]);
});

test("an address with a password is another request if more than the password differs", async () => {
  const world = await createWorld();
  const askOf = (login: string) => `agent ask --key k hello --env DATABASE_URL=postgres://app:${login}/shop`;
  await world.ok(askOf("first-s3cret@staging.invalid"));
  expect((await world.ok(askOf("second-s3cret@staging.invalid"))).replayed).toBe(true);
  expect(await differs(world, askOf("first-s3cret@production.invalid"))).toEqual(["env"]);
});

test("a step whose mode was changed is a new step, but one that 0.1.0 stored with a mode replays", async () => {
  const world = await createRunWorld();
  world.save("w", "orcr agent ask $(cat flags) hello | jq .result.replayed");
  const resumed = async (flags: string) => {
    world.write("flags", flags);
    return (await world.ok("workflow resume w")).stdout;
  };
  world.write("flags", "");
  await world.ok("workflow run w");
  expect(await resumed("--permissions read_only")).toBe("false\n");
  expect(await resumed("--permissions read_only")).toBe("true\n");
  for (const flags of ["--raw", "--permissions bypass", "--permissions bypass --keep-processes"])
    expect(await resumed(flags)).toBe("false\n");
  // 0.1.0 knew a step without its mode, as the first one here is known, and kept no terms.
  editStore(world, "UPDATE keys SET terms = NULL");
  expect(await resumed("--permissions plan")).toBe("true\n");
});
