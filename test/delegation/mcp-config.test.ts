import { rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { readMcpConfig } from "../../src/verbs/shared/mcp-config.js";
import { connectMcp } from "../support/mcp-client.js";
import { createWorld } from "../support/world.js";

const PROGRAMS = { programs: ["claude", "scripted-mcp"] };
const TELL = "@tool mcp__words__tell";

test("variables in it are filled in once, and a saved copy that is damaged or gone is never passed over", async () => {
  const world = await createWorld({ ...PROGRAMS, env: { FIRST: "one", EMPTY: "" } });
  const WORD = ["FIRST", "UNSET:-two", "EMPTY:-three", "EMPTY"].map((name) => `\${${name}}`).join(",");
  const config = JSON.stringify({ mcpServers: { words: { type: "stdio", command: "scripted-mcp", env: { WORD } } } });
  const { text, agent } = await world.ok("agent ask --name a --mcp-config", config, TELL);
  expect(text).toBe("one,two,three,");

  const saved = `${world.orcrHome}/env/mcp/${agent.id}`;
  truncateSync(saved, 20);
  expect((await world.fails("store_unavailable", "agent resume a hi")).error.message).toContain(saved);
  rmSync(saved);
  await world.fails("store_unavailable", "agent fork a");
});

test("what would be dropped or misread is refused, by name", async () => {
  const world = await createWorld(PROGRAMS);
  const { call } = await connectMcp(world);
  const refusal = async (mcpConfig: object) => {
    const { error } = await call("agent_run", { prompt: "hi", mcpConfig });
    expect(error).toMatchObject({ code: "invalid_input", hint: expect.stringContaining('{"mcpServers"') });
    return error.message;
  };
  const servers: [object, string][] = [
    [{ command: "x", disabled: "yes" }, "db.disabled: expected boolean"],
    [{ command: "x", cwd: "sub" }, "sub is no folder"],
    [{ command: "x", env: { PORT: [80] } }, "db.env.PORT: expected string"],
    [{ command: "x", env: { KEY: `\${input:key}` } }, "db.env.KEY: there is nobody to ask"],
    [{ command: "x", args: [`\${UNSET}`] }, "db.args.0: the variable UNSET is not set"],
    [{ command: "x", headers: { A: "b" } }, "either command"],
    [{ command: "x", args: ["a\0"] }, "db.args.0: expected no NUL"],
    [{}, "either command"],
    [{ type: "ws", url: world.model.url }, 'got "ws"'],
  ];
  for (const [db, cause] of servers) expect(await refusal({ mcpServers: { db } })).toContain(cause);
  expect(await refusal({ "a b": { command: "x" }, "a.b": { command: "x" } })).toContain("a name of its own");
  expect(await refusal({ command: "x" })).toContain("has no mcpServers");
  for (const key of ["sandboxEnabled", "throttle", "excludeTools"]) {
    const mcpConfig = { db: { command: "x", disabledTools: ["a"], [key]: ["b"] } };
    const { error } = await call("agent_run", { prompt: "hi", mcpConfig });
    expect(error).toMatchObject({ message: expect.stringContaining(key), hint: expect.stringContaining("a limit") });
  }
});

async function read(config: object, file = "mcp.json") {
  const world = await createWorld();
  await world.sh(`mkdir -p .vscode sub && echo 'A=1\nB=2' > .env`);
  world.write(file, JSON.stringify(config));
  const warnings: string[] = [];
  const context = { env: { TOKEN: "t", HOME: world.home }, cwd: () => world.home, warn: (text) => warnings.push(text) };
  const added = await readMcpConfig(`${world.cwd}/${file}`, context as never);
  const servers = Object.fromEntries(Object.entries(added).map(([name, { server }]) => [name, server]));
  return { servers: JSON.parse(JSON.stringify(servers).replaceAll(world.cwd, "ROOT")), warnings };
}

const X = { command: "x", args: [], env: {} };
const ADDRESS = "http://127.0.0.1/mcp";

test.each([
  ["no wrapper", { $schema: "s", db: { command: "x", description: "d", _note: 1 } }, X],
  ["VS Code's settings", { mcp: { servers: { db: { type: "stdio", command: "x" } } } }, X],
  [
    "a command as a list",
    { db: { command: ["x", "-p"], args: [80], env: { ON: true } } },
    { command: "x", args: ["-p", "80"], env: { ON: "true" } },
  ],
  [
    "switches that are on",
    { db: { command: "x", disabled: false, autoStart: true, tools: ["*"], disabledTools: [] } },
    X,
  ],
  [
    "Gemini's names",
    { db: { httpUrl: ADDRESS, includeTools: ["a"], excludeTools: ["b"] } },
    { url: ADDRESS, headers: {}, relay: { enabledTools: ["a"], disabledTools: ["b"] } },
  ],
  [
    "Codex's names",
    { db: { url: ADDRESS, bearer_token_env_var: "TOKEN", env_http_headers: { A: "TOKEN", B: "UNSET" } } },
    { url: ADDRESS, headers: { A: "t", Authorization: "Bearer t" } },
  ],
  [
    "an SSE address",
    { db: { serverUrl: `${ADDRESS}/sse` } },
    { url: `${ADDRESS}/sse`, headers: {}, relay: { sse: true } },
  ],
  ["a plugin's root", { db: { command: `\${CLAUDE_PLUGIN_ROOT}/x` } }, { ...X, command: "ROOT/x" }],
])("a config with %s is read", async (_, config, db) => {
  expect(await read(config)).toEqual({ servers: { db }, warnings: [] });
});

test("an editor's file has its paths from the project's folder", async () => {
  const db = { command: "x", args: [`\${workspaceFolder}`], cwd: "sub", envFile: ".env", env: { B: `\${env:TOKEN}` } };
  const { servers } = await read({ inputs: [], servers: { db } }, ".vscode/mcp.json");
  expect([servers.db.args.slice(2), servers.db.env]).toEqual([["ROOT/sub", "x", "ROOT"], { A: "1", B: "t" }]);
});

test("what is left out, renamed or ignored is warned of", async () => {
  const mcpServers = {
    off: { command: `\${UNSET}`, disabled: true },
    idle: { command: "x", autoStart: false },
    orcr: { command: "orcr" },
    "io.db/main": { command: "x", timeout: 60, autoApprove: [] },
  };
  const warnings = [/off was left out/, /autoStart/, /orcr was left out/, /named io_db_main/, /timeout, autoApprove/];
  expect(await read({ mcpServers })).toEqual({
    servers: { io_db_main: X },
    warnings: warnings.map((warning) => expect.stringMatching(warning)),
  });
});

test("Gemini's lists of servers leave out what they would there", async () => {
  const mcpServers = { a: { command: "x" }, b: { command: "x" }, c: { command: "x" } };
  expect(await read({ mcpServers, mcp: { allowed: ["a", "b"], excluded: ["b"] } })).toEqual({
    servers: { a: X },
    warnings: [/b was left out: mcp.excluded/, /c was left out: mcp.allowed/].map((one) => expect.stringMatching(one)),
  });
});

test("an ended agent finds its server's secret again in the envFile", async () => {
  const world = await createWorld({ programs: ["claude", "scripted-mcp"] });
  world.write(".env", "API_TOKEN=plum-0123456789abcdef\nWORD=pear\n");
  world.write("mcp.json", JSON.stringify({ words: { command: "scripted-mcp", envFile: ".env" } }));
  await world.ok("agent ask -a claude --name a --mcp-config mcp.json hello");
  expect((await world.ok("agent resume a", "@tool mcp__words__tell")).text).toContain("pear");
});
