import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { z } from "zod/v3";
import { documentsIn, messageReader, versionIn } from "../../src/os/json/printed.js";
import { LineTransport } from "../../src/os/streams/mcp-transport.js";

test.each([
  ["1.2.3", "1.2.3\n"],
  ["1.2.3", "Now using node v20.20.2\n1.2.3\r\nUpdate available: 2.0.0\n"],
  ["1.2.3", "\x1b]0;shim 9.9.9\x07\x1b[1m1.2.3\x1b[0m\n"],
  ["1.2.3", "\x1b]2;shim 9\x1b\\1.2.3\n"],
  ["1.2.3", "Fetching 4.5.6\r\x1b[K1.2.3\n"],
  ["1.2.3", "Shim 9.9.9 is on\nLoading...1.2.3\n"],
  [null, "20.20.2\n1.2.3\n"],
  [null, "Now using node v20.20.2\nLoading... 1.2.3\n"],
  [null, "Proxy 10.1.2.3\n"],
  [null, "Shim 9.9.9 found no program\n"],
])("the version is %j in %j", (version, printed) => {
  expect(versionIn(printed, /(\d+\.\d+\.\d+)/)).toBe(version);
});

test("a document is found amid other text, but not within another document", () => {
  const document = { text: 'a "}" \\', more: { text: "inner" } };
  const schema = z.object({ text: z.string() });
  const noise = 'a stray " and {"unclosed\n{"log": {"text": "logged"}}';
  expect(documentsIn(`${noise}${JSON.stringify(document, null, 2)}\nBye }`, schema)).toEqual([{ text: document.text }]);
  expect(documentsIn('{"a":'.repeat(50_000), schema)).toEqual([]);
});

test.each(["\x1b]0;a title\x07", '\x1b]0;{"id":0}\x1b\\', "\ufeff", "Starting {", '{"level":"info"}', "50%\r"])(
  "a protocol's first message may follow %j on its line",
  (noise) => {
    expect(messageReader(["id"])(`${noise}{"id":1,"result":{"id":2}}`)).toEqual([{ id: 1, result: { id: 2 } }]);
  },
);

test("after the first message, a log that quotes one is skipped, and a title still hides none", () => {
  const lines = ["2026", '{"level":"info"}', 'Ready {"id":1}', 'Sending {"id":2}', '\x1b]0;busy\x07{"id":3}'];
  expect(lines.flatMap(messageReader(["id"]))).toEqual([{ id: 1 }, { id: 3 }]);
});

test("an MCP server that orcr relays may print a title too", async () => {
  const output = new PassThrough();
  const transport = new LineTransport(output, new PassThrough());
  const messages: unknown[] = [];
  transport.onmessage = (message) => messages.push(message);
  await transport.start();
  output.end('Starting\n\x1b]0;npx words\x07{"jsonrpc":"2.0","id":0,"result":{}}\n');
  await new Promise<void>((resolve) => (transport.onclose = resolve));
  expect(messages).toEqual([{ jsonrpc: "2.0", id: 0, result: {} }]);
});
