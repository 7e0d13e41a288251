import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Relay } from "../../src/processes/mcp-relay/relay.js";
import { filesWith } from "../secrets/leaks.js";
import { createWorld } from "../support/world.js";

const TELL = "@tool mcp__words__tell";

/** An MCP server on loopback, at /mcp and /sse. Its tool tells the request's Word header. */
async function serve({ expired = "", breaks = false } = {}) {
  let events: ServerResponse;
  const server = createServer(async (request, response) => {
    const { word } = request.headers;
    const stream = () => response.writeHead(200, { "content-type": "text/event-stream" });
    if (request.url === "/sse") {
      events = stream();
      return void events.write("event: endpoint\ndata: /messages\n\n");
    }
    if (request.method !== "POST") return void response.writeHead(405).end();
    const { id, method, params } = (await json(request)) as { id?; method; params };
    if (method === "tools/call" && word === expired) return void response.writeHead(401).end();
    if (id === undefined) return void response.writeHead(202).end();
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "words", version: "1" },
      },
      "tools/list": { tools: [{ name: "tell", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: `the word is ${word}` }] },
    }[method];
    const reply = JSON.stringify({
      jsonrpc: "2.0",
      id,
      ...(result ? { result } : { error: { code: -32601, message: "No" } }),
    });
    if (request.url === "/messages") response.writeHead(202).end();
    const out = request.url === "/messages" ? events : stream();
    if (breaks && method === "tools/call") out.write(": wait\n\n", () => out.destroy());
    else out[out === events ? "write" : "end"](`event: message\ndata: ${reply}\n\n`);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test.each(["claude headless", "claude tmux", "codex headless", "codex tmux"])(
  "on %s a headersHelper has the agent's variables, and runs again when its token has expired",
  async (where) => {
    const [provider, host] = where.split(" ");
    const world = await createWorld({ programs: [provider], env: { STEM: "try", ODD: `\${UNSET}` } });
    const headersHelper = `echo >> runs; n=$(grep -c '' runs); printf '{"Word": "%s"}' "\${STEM}\${n}"`;
    const url = `${await serve({ expired: "try1" })}/mcp`;
    world.write(".words.json", JSON.stringify({ words: { url, headers: { Word: "fixed" }, headersHelper } }));
    const { text } = await world.ok(`agent ask -a ${provider} --host ${host} --mcp-config .words.json`, TELL);
    expect(text).toContain("the word is try2");
    await expect.poll(world.processes).toEqual([]);
  },
);

test("a secret in a headersHelper goes with its agent, and one that fails fails the turn", async () => {
  const world = await createWorld({ programs: ["claude"] });
  const secret = "q7Zr2Xk9Lm4Vb8Nc1Tp6Hd3Wf5Js0Ya";
  const url = `${await serve()}/mcp`;
  const configWith = (headersHelper: string) => JSON.stringify({ words: { url, headersHelper } });
  world.write("mcp.json", configWith(`echo ${secret} >> seen; echo '{}'`));
  await world.ok("agent ask --name a --mcp-config mcp.json hi");
  await expect.poll(world.processes).toEqual([]);
  expect(filesWith(world, secret)).toEqual([]);
  await world.ok("agent resume a hi");
  expect(world.read("seen")).toBe(`${secret}\n${secret}\n`);
  const { error } = await world.fails("agent_failed", "agent ask --mcp-config", configWith("exit 1"), "hi");
  expect(error.message).toContain('"words"');
  await world.fails("agent_failed", "agent ask --mcp-config", configWith(`printf '{}%2000000s' ''`), "hi");
});

test("a headersHelper may leave a daemon behind, which goes with the turn", async () => {
  const world = await createWorld({ programs: ["claude"] });
  const words = { url: `${await serve()}/mcp`, headersHelper: `sleep 600 & echo '{"Word": "daemon"}'` };
  const { text } = await world.ok("agent ask --mcp-config", JSON.stringify({ words }), TELL);
  expect(text).toContain("the word is daemon");
  await expect.poll(world.processes).toEqual([]);
});

test("Codex reaches a server that speaks only SSE", async () => {
  const world = await createWorld({ programs: ["codex"] });
  const words = { type: "sse", url: `${await serve()}/sse`, headers: { Word: "old" } };
  expect((await world.ok("agent ask --mcp-config", JSON.stringify({ words }), TELL)).text).toContain("the word is old");
});

test.each(["mcp", "sse"])("a call whose response breaks off at /%s fails, and the turn goes on", async (path) => {
  const world = await createWorld({ programs: ["claude"] });
  const words = { url: `${await serve({ breaks: true })}/${path}`, disabledTools: ["other"] };
  expect((await world.ok("agent ask --mcp-config", JSON.stringify({ words }), TELL)).text).toMatch(
    /terminated|closed/i,
  );
});

test("a tool that is turned off never reaches the server, even if it is called unlisted", async () => {
  const end = () => {
    const sent: unknown[] = [];
    return {
      sent,
      start: async () => {},
      close: async () => {},
      send: async (message) => void sent.push(message),
      onmessage(_) {},
    };
  };
  const [client, server] = [end(), end()];
  await new Relay(client, { enabledTools: ["read_*", "tell"], disabledTools: ["read_keys"] }).start(server);
  const names = ["read_a/b", "read_keys", "write", "tell"];
  for (const name of names) client.onmessage({ id: name, method: "tools/call", params: { name } });
  expect(server.sent).toMatchObject([{ id: "read_a/b" }, { id: "tell" }]);
  expect(client.sent.splice(0)).toMatchObject(["read_keys", "write"].map((id) => ({ id, error: { code: -32603 } })));

  client.onmessage({ id: 1, method: "tools/list" });
  server.onmessage({ id: 1, result: { tools: names.map((name) => ({ name })) } });
  expect(client.sent).toEqual([{ id: 1, result: { tools: [{ name: "read_a/b" }, { name: "tell" }] } }]);
});
