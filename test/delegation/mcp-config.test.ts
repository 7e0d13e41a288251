import { rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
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
    [{ command: "x", disabled: true }, "disabled"],
    [{ command: "x", cwd: "sub" }, "cwd"],
    [{ command: "x", env: { PORT: 80 } }, "db.env.PORT: expected string"],
    [{ command: "x", args: [`\${UNSET}`] }, "db.args.0: the variable UNSET is not set"],
    [{ command: "x", headers: {} }, "either command"],
    [{ command: "x", args: ["a\0"] }, "db.args.0: expected no NUL"],
    [{}, "either command"],
    [{ type: "sse", url: world.model.url }, 'expected one of stdio, http, got "sse"'],
  ];
  for (const [db, cause] of servers) expect(await refusal({ mcpServers: { db } })).toContain(cause);
  expect(await refusal({ mcpServers: { orcr: { command: "x" } } })).toContain("other than orcr");
  expect(await refusal({ servers: {} })).toContain("mcpServers");
});
