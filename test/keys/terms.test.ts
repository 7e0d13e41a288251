import { expect, test } from "vitest";
import { filesWith } from "../secrets/leaks.js";
import { createRunWorld } from "../support/runs.js";
import { editStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

const differs = async (world: World, command: string) =>
  (await world.fails("key_conflict", command)).error.details.differs;
const server = (token: string, program = "scripted-mcp") =>
  JSON.stringify({ mcpServers: { docs: { command: program, env: { API_TOKEN: token } } } });

test("each setting that changes what an answer means is a conflict that names it, whichever call gave it", async () => {
  const world = await createWorld();
  world.mkdir("more");
  await world.ok("agent ask --key plain hello");
  const settings = {
    persona: "--persona strict",
    profile: "--profile reviewer",
    permissions: "--permissions read_only",
    allowed_tools: "--allowed-tools read",
    model: "--model big",
    effort: "--effort high",
    add_dirs: "--add-dir more",
    network: "--network",
    allow_hosts: "--allow-host example.com",
    trust_project: "--trust-project",
    env: "--env TARGET=staging",
    raw: "--raw",
  };
  for (const [term, flags] of Object.entries(settings)) {
    expect(await differs(world, `agent run --key plain hello ${flags}`)).toEqual([term]);
    await world.ok(`agent ask --key ${term} hello ${flags}`);
    expect((await world.ok(`agent ask --key ${term} hello ${flags}`)).replayed).toBe(true);
    expect(await differs(world, `agent ask --key ${term} hello`)).toEqual([term]);
  }
  expect(await differs(world, "agent ask --key persona bye --persona kind")).toEqual(["prompt", "persona"]);
  expect(await differs(world, "agent send main --key plain bye")).toEqual(["verb"]);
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

test("a new secret, or the same tools in another order, is the same request, and no secret is kept", async () => {
  const world = await createWorld({ programs: ["claude", "scripted-mcp"], config: { default_provider: "claude" } });
  const ask = (secret: string, tools: string) =>
    world.ok(
      `agent ask --key k hello --allowed-tools ${tools} --env MY_TOKEN=${secret} --mcp-config ${server(secret)}`,
    );
  await ask("first-s3cret-value", "read,search");
  expect((await ask("second-s3cret-value", "search,read")).replayed).toBe(true);
  const other = `agent ask --key k hello --allowed-tools read,search --mcp-config ${server("first-s3cret-value", "false")}`;
  expect(await differs(world, other)).toEqual(["mcp_servers"]);
  expect(await differs(world, "agent ask --key k hello --allowed-tools read,search")).toEqual(["mcp_servers"]);
  expect(filesWith(world, "s3cret")).toEqual([]);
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
  // 0.1.0 knew a step without its mode, as the first one here is known, and kept no terms.
  editStore(world, "UPDATE keys SET terms = NULL");
  expect(await resumed("--permissions plan")).toBe("true\n");
});
