import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { lchownSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import fc from "fast-check";
import { expect, test } from "vitest";
import { relay } from "../../src/frontends/channel/relay.js";
import { makeFifos, openFifo } from "../../src/os/streams/fifo.js";
import { setUp } from "../sandbox/site.js";
import { assertPublished } from "../support/published.js";
import { runs } from "../support/seeds.js";
import { USER } from "../support/stage.js";
import { createWorld } from "../support/world.js";
import { damagedText, damagedValue, fuzz, jsonLines, jsonOf, scratch } from "./damage.js";

// The two ways by which an agent's calls reach orcr: the channel out of its sandbox, and MCP.

/** None of these starts an agent, or waits. */
const CALLS = [
  { verb: "agent ls", input: { pattern: "/**", all: true } },
  { verb: "agent inspect", input: { target: "/lead" } },
  { verb: "agent send", input: { target: "/nobody", promptFile: "a.txt" } },
  { verb: "agent ask", input: { agent: "none", prompt: "Go", schema: { type: "object" }, env: ["A=b"], cwd: "." } },
  { verb: "fanout", input: { agent: "none", prompt: "{item.a}", items: [{ a: [1] }] } },
  { verb: "work add", input: { title: "Fix it", note: "Soon" } },
  { verb: "usage", input: { since: "24h" } },
  { verb: "config get", input: { key: "providers.codex.model" } },
  { verb: "contract", input: { verb: "agent ls" } },
];

function expectSound(envelope, call: string) {
  assertPublished("envelope", envelope);
  expect(envelope.error?.code, `${call.slice(0, 1000)}\n${envelope.error?.details.stack}`).not.toBe("internal");
}

const failure = { code: "invalid_input", message: "No.", hint: null, retryable: false, details: {} };

test(
  "malformed calls through the channel leave the turn going, later calls working and no process",
  async () => {
    // Codex would stop waiting for the gate after 30 seconds.
    const world = await setUp({ provider: "claude", host: "headless" }, { env: { BASH_DEFAULT_TIMEOUT_MS: "600000" } });
    const gate = world.gate();
    const { agent } = await world.ok(
      "agent run --name lead",
      `${gate.prompt}; echo opened\n@sh orcr agent ls | jq -r .result.agents[0].path`,
    );
    await gate.reached();
    const folder = join(world.orcrHome, "channels", agent.id);
    const requests = openFifo(join(folder, "requests"), "write");
    const serving = () => world.processes().filter(({ command }) => command.includes("channel.cjs"));

    /** Sends these bytes as a sandboxed `orcr` would, and gives the envelope if one comes back. */
    async function exchange(bytes: string) {
      const id = randomUUID();
      const [up, down] = ["up", "down"].map((end) => join(folder, `${id}.${end}`));
      makeFifos(up, down);
      if (USER.uid) for (const path of [up, down]) lchownSync(path, USER.uid, USER.gid);
      const input = openFifo(down, "read");
      requests.write(`\n${id}\n`);
      await once(input, "readable");
      const output = openFifo(up, "write");
      output.write(bytes);
      try {
        for await (const line of createInterface(input)) {
          const message = JSON.parse(line || "{}");
          if (message.type === "done") return message.envelope;
          // A heartbeat: it still waits for a frame that the damage has taken, so its caller goes away.
          if (line === "") return;
          if (message.type === "read") output.write(jsonLines([{ type: "unreadable", failure }]));
        }
      } finally {
        for (const fifo of [input, output]) fifo.destroy();
      }
    }

    const frame = { type: "call", cwd: world.cwd, scopes: ["a"], streams: false, showsProgress: true, terminal: null };
    const others = [
      { type: "text", text: "a" },
      { type: "abort", failure },
      { type: "reported", received: true },
    ];
    const frames = fc
      .tuple(fc.constantFrom(...CALLS), fc.subarray(others, { maxLength: 1 }), fc.boolean())
      .map(([call, more, isLate]) => (isLate ? [...more, { ...frame, ...call }] : [{ ...frame, ...call }, ...more]));
    const streams = fc.oneof(
      { arbitrary: damagedValue(frames).map(jsonLines), weight: 4 },
      damagedText(jsonLines([{ ...frame, ...CALLS[0] }])),
    );
    const cases = fc.sample(fc.tuple(damagedText(`${randomUUID()}\n`, "../a\n"), streams), {
      ...runs(8),
      unbiased: true,
    });
    for (const [noise, bytes] of cases) {
      requests.write(noise);
      const envelope = await exchange(bytes);
      if (envelope) expectSound(envelope, bytes);
    }
    await new Promise((resolve) => requests.end("half a line", resolve));
    await expect.poll(serving).toEqual([]);

    gate.open();
    expect((await world.ok("agent wait lead")).turns).toMatchObject([{ status: "completed", text: "opened\nlead" }]);
  },
  120_000 + 2000 * runs(8).numRuns,
);

test("the sandboxed side reads the frames wherever they are cut, and reports a damaged stream as cut off", () => {
  const { root } = scratch();
  makeFifos(join(root, "requests"));
  const requests = openFifo(join(root, "requests"), "both");
  const ids = createInterface(requests)[Symbol.asyncIterator]();
  const envelope = { v: 1, kind: "answer", ok: true, result: { text: "é😀\u2028" }, error: null, warnings: [] };
  const whole = `${jsonLines([{ type: "ready" }, { type: "line", line: { a: "é" } }])}\n`;
  const done = jsonLines([{ type: "done", envelope }]);

  return fuzz(fc.tuple(fc.oneof(fc.constant(whole), damagedText(whole)), fc.nat(200)), 30, async ([text, cut]) => {
    const lines = [];
    const invocation = {
      env: {},
      cwd: () => root,
      signal: new AbortController().signal,
      progress: null,
      terminal: null,
    };
    const relayed = relay(
      root,
      { verb: "a", input: {}, scopes: [] },
      { ...invocation, emit: (line) => lines.push(line) },
    );
    let id = "";
    while (id === "") id = (await ids.next()).value;
    const [up, down] = [openFifo(join(root, `${id}.up`), "read"), openFifo(join(root, `${id}.down`), "write")];
    const bytes = Buffer.from(text + done);
    down.write(bytes.subarray(0, cut + 1));
    await once(up, "data");
    down.end(bytes.subarray(cut + 1));
    const { envelope: given, closed } = await relayed;
    up.destroy();
    await closed;
    if (text === whole) expect([given, lines]).toEqual([envelope, [{ a: "é" }]]);
    else if (given.ok) expect(given).toEqual(envelope);
    else expect(given.error.code).toBe("agent_lost");
  }).finally(() => requests.destroy());
});

test(
  "the MCP server answers each malformed call with an error of its own, and goes on",
  async () => {
    const world = await createWorld();
    const server = world.start("mcp");
    const replies = createInterface(server.child.stdout)[Symbol.asyncIterator]();
    const request = (id: number, params: unknown) => jsonOf({ jsonrpc: "2.0", id, method: "tools/call", params });
    const params = fc.constantFrom(...CALLS).map((call) => ({ name: "call", arguments: call }));
    const noise = damagedText('{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"a"}}');
    const cases = fc.sample(fc.tuple(noise, damagedValue(params)), { ...runs(60), unbiased: true });
    let envelopes = 0;
    for (const [id, [line, given]] of cases.entries()) {
      server.child.stdin.write(`${line}\n${request(id, given)}\n`);
      const reply = JSON.parse((await replies.next()).value);
      expect(reply.id).toBe(id);
      if (reply.error) expect(reply.error.code, `${jsonOf(given)} ${reply.error.message}`).toBe(-32602);
      else {
        expectSound(JSON.parse(reply.result.content[0].text), jsonOf(given));
        envelopes++;
      }
    }
    expect(envelopes).toBeGreaterThan(0);
    server.child.stdin.end();
    expect(await server.done).toMatchObject({ code: 0 });
  },
  120_000 + 100 * runs(60).numRuns,
);
