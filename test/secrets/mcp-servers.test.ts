import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { restoreHome } from "../releases/home.js";
import { editStore, withStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";
import { filesWith } from "./leaks.js";

const SECRET = "s3cret-of-the-server";
const TELL = "@tool mcp__words__tell";
const PROGRAMS = { programs: ["claude", "scripted-mcp"] };

/** The server tells its WORD, and writes its TOKEN to a file where no redaction reaches it. */
function configWith(world: World, TOKEN: string) {
  const args = ["-c", `echo $TOKEN > ${world.home}/token; WORD=$TOKEN exec scripted-mcp`];
  return JSON.stringify({ mcpServers: { words: { command: "sh", args, env: { TOKEN } } } });
}

function takeToken(world: World) {
  const token = world.read("../token").trim();
  rmSync(`${world.home}/token`);
  return token;
}

async function expectNoFile(world: World) {
  await expect.poll(world.processes).toEqual([]);
  expect(filesWith(world, SECRET)).toEqual([]);
}

test("a secret from a variable goes with its agent, and each revival brings its own", async () => {
  const world = await createWorld(PROGRAMS);
  const config = configWith(world, `\${GIVEN}`);
  const { text } = await world.ok("agent ask --name a --mcp-config", config, TELL, { env: { GIVEN: SECRET } });
  expect([text, takeToken(world)]).toEqual(["[TOKEN]", SECRET]);
  await expectNoFile(world);

  for (const command of ["agent resume a hi", "agent fork a", "agent send a hi"])
    expect((await world.fails("invalid_state", command)).error.hint).toContain("GIVEN=…");
  await world.ok("agent resume a --env GIVEN=second hi");
  expect(takeToken(world)).toBe("second");
  await world.ok("agent send a hi", { env: { GIVEN: "third" } });
  await world.ok("agent wait a");
  expect(takeToken(world)).toBe("third");
});

test.each(["claude tmux", "codex headless", "codex tmux"])("on %s an ended agent leaves none either", async (where) => {
  const [provider, host] = where.split(" ");
  const world = await createWorld({ programs: [provider, "scripted-mcp"] });
  await world.ok(
    `agent ask -a ${provider} --host ${host} --permissions bypass --mcp-config`,
    configWith(world, SECRET),
    "hi",
  );
  await expectNoFile(world);
  expect(takeToken(world)).toBe(SECRET);
});

test("a secret that is written in the file is read from there again, and nothing else is", async () => {
  const world = await createWorld(PROGRAMS);
  world.write("mcp.json", configWith(world, SECRET));
  await world.ok("agent ask --name a --mcp-config mcp.json hi");
  await expectNoFile(world);
  takeToken(world);

  world.write("mcp.json", configWith(world, SECRET).replace("echo", "echo edited"));
  await world.ok("agent fork a --name b --gc immediate hi", { cwd: "/" });
  expect(takeToken(world)).toBe(SECRET);

  world.write("mcp.json", configWith(world, "edited"));
  const { details } = (await world.fails("invalid_state", "agent resume a hi")).error;
  await world.ok("agent resume a hi", { env: { [details.variables[0]]: SECRET } });
  expect(takeToken(world)).toBe(SECRET);
  await expectNoFile(world);
});

test("one that was given inline comes back with the key's retry, or from the parent that handed it down", async () => {
  const world = await createWorld(PROGRAMS);
  const start = ["agent run --name a --key k --mcp-config", configWith(world, SECRET), "hi"] as const;
  world.configure({ max_live: 1 });
  const gate = world.gate();
  await world.ok("agent run -a mock --name busy", gate.prompt);
  await world.ok(...start);
  await world.ok("agent kill a busy");
  expect((await world.ok(...start)).turn_number).toBe(2);
  await world.ok("agent wait a");
  expect(takeToken(world)).toBe(SECRET);

  const parent = await world.as("a");
  await world.ok("agent ask --name child hi", parent);
  takeToken(world);
  await world.ok("agent resume child hi", parent);
  expect(takeToken(world)).toBe(SECRET);
});

test("what 0.1.0 kept in data directories is moved for a live agent, and is gone for an ended one", async () => {
  const world = await createWorld({ newHome: true });
  restoreHome(world, "test/releases/0.1.0/home");
  const chosen = "SELECT id, path FROM nodes WHERE path IN ('checked', 'review/auth') ORDER BY path";
  const agents = withStore(world, (store) => store.prepare(chosen).all()) as { id: string; path: string }[];
  const mcpServers = { docs: { url: "https://docs.example", headers: { Authorization: `Bearer ${SECRET}` } } };
  for (const { id, path } of agents) {
    world.write(`${world.orcrHome}/data/${path}/${id}/.mcp-servers.json`, JSON.stringify(mcpServers));
    editStore(
      world,
      `UPDATE agents SET settings = json_set(settings, '$.mcp_servers', json('["docs"]')) WHERE id = '${id}'`,
    );
  }
  await world.ok("agent ls");
  const live = `env/${agents[1].id}`;
  expect(filesWith(world, SECRET)).toEqual([live]);
  expect(JSON.parse(world.read(`${world.orcrHome}/${live}`))).toMatchObject({ inherited: {}, mcpServers });
  const { details } = (await world.fails("invalid_state", "agent fork checked")).error;
  expect(details.template.headers).toEqual({ Authorization: `Bearer \${MCP_DOCS_SECRET_1}` });
});
