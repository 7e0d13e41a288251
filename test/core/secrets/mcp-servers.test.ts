import { expect, test } from "vitest";
import { recipeOf } from "../../../src/config/mcp-server.js";
import { addedServers, savedMcpServers } from "../../../src/core/secrets/mcp-servers.js";
import { Core } from "../support/core.js";
import { dump, FAILURE, idle, working } from "../support/examples.js";

const KEY = "ghp_0123456789abcdefghij";
const SERVER = { command: "github-mcp", args: [], env: { GH_PAT: KEY } };
// biome-ignore lint/suspicious/noTemplateCurlyInString: this is how a config names a variable.
const BY_VARIABLE = "${GH_PAT}";

/** The order for an agent with one server, whose config has `written` for the key. */
function withServer(written: string, more = {}) {
  const recipe = recipeOf("github", { ...SERVER, env: { GH_PAT: written } }, { GH_PAT: KEY }, "/mcp.json");
  return {
    provider: "claude",
    settings: { mcp_servers: ["github"] },
    mcpServers: { github: { server: SERVER, recipe } },
    ...more,
  };
}

function ended(core: Core, order: object) {
  const a = idle(core, order);
  core.kill(a);
  return core.agent(a);
}

const findAgain = (core: Core, agent, sources = {}) =>
  addedServers(core.store, agent, { env: {}, configs: {}, ...sources }).github.server;

test("a server's secrets are redacted like any other, and go when the agent ends", () => {
  const core = new Core();
  const a = working(core, withServer(KEY));
  expect(savedMcpServers(core.store, core.agent(a))).toEqual({ github: SERVER });
  expect(core.turn(a.complete(KEY)).text).toBe("[GH_PAT]");
  core.kill(a);
  expect(core.files.has(`mcp/${a.id}`)).toBe(true);
  expect(dump(core) + [...core.files.values()]).not.toContain(KEY);
});

test("a live agent keeps its servers for a caller that lacks their secrets", () => {
  const core = new Core();
  const a = idle(core, withServer(BY_VARIABLE));
  core.resume(a);
  expect(savedMcpServers(core.store, core.agent(a))).toEqual({ github: SERVER });
});

test("afterwards a variable is taken from the new caller, and without it the call is refused", () => {
  const core = new Core();
  const a = ended(core, withServer(BY_VARIABLE));
  expect(findAgain(core, a, { env: { GH_PAT: "rotated" } }).env).toEqual({ GH_PAT: "rotated" });
  expect(() => core.resume(a, { recover: true })).toThrow("this caller lacks GH_PAT");
});

test("a secret that was written out is taken from the config's file, if that still has the very value", () => {
  const core = new Core();
  const a = ended(core, withServer(KEY));
  expect(findAgain(core, a, { configs: { "/mcp.json": `{"GH_PAT": "${KEY}"}` } })).toEqual(SERVER);
  expect(() => findAgain(core, a, { configs: { "/mcp.json": '{"GH_PAT": "edited"}' } })).toThrow("were deleted");
});

test("a live ancestor that has the same server gives it", () => {
  const core = new Core();
  const parent = working(core, withServer(KEY));
  expect(findAgain(core, ended(core, withServer(KEY, { as: parent })))).toEqual(SERVER);
});

test("a key's retry gives its own", () => {
  const core = new Core();
  const order = withServer(KEY, { name: "a", key: "k" });
  const a = working(core, order).fail(FAILURE).exit();
  core.start(order);
  expect(savedMcpServers(core.store, core.agent(a))).toEqual({ github: SERVER });
});

test("an agent doesn't go on without servers whose file is gone", () => {
  const core = new Core();
  const a = idle(core, withServer(KEY));
  core.files.clear();
  expect(() => savedMcpServers(core.store, core.agent(a))).toThrow("is gone or damaged");
  expect(() => core.resume(a)).toThrow("is gone or damaged");
});
