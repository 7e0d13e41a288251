import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { z } from "zod/v3";
import { LIMITS } from "../../src/contract/limits.js";
import { CHANNEL_VARIABLE } from "../../src/contract/variables.js";
import { hasContent } from "../../src/os/files.js";
import { makeFifos, openFifo } from "../../src/os/streams/fifo.js";
import { readTextFile } from "../../src/os/text.js";
import { serveChannel } from "../../src/services/bounds/channel.js";
import { readMcpConfigs } from "../../src/services/runtime/caller.js";
import { commaList } from "../../src/verbs/shared/inputs.js";
import { damagedText, fuzz, scratch } from "./damage.js";

// Input of an unusual size, encoding or kind, which a little damage to a sample doesn't give.

test("a list is split at each comma outside brackets, however long it is", async () => {
  const list = commaList(z.string());
  await fuzz(damagedText("read, Bash(a,b),c(d(e),f),g"), 40, (text) => {
    expect(list.parse(text)).toEqual(text.split(/,(?![^(]*\))/).map((part) => part.trim()));
  });
  // Looking ahead from each comma would take minutes.
  expect(list.parse(`a,(${",".repeat(1e6)})`)).toHaveLength(2);
});

test("UTF-16 with no byte order mark is refused by name, and a list of names with NULs is not", async () => {
  const { write } = scratch();
  const read = (bytes) => readTextFile(write("file", bytes), { name: "it", maxBytes: 100 });
  for (const bytes of [Buffer.from(".env\n", "utf16le"), Buffer.from("Review the last commit.", "utf16le").swap16()])
    await expect(read(bytes)).rejects.toThrow("UTF-16 with no byte order mark");
  expect(await read("a\0b\0c\0d.ts\0")).toBe("a\0b\0c\0d.ts\0");
});

test("an MCP config in UTF-16 is read again as it was at first", () => {
  const file = scratch().write("mcp.json", Buffer.from('\ufeff{"a":"é"}', "utf16le"));
  const vault = { read: () => JSON.stringify({ own: { file, literals: [{}] } }) };
  expect(readMcpConfigs({ vault }, "id")).toEqual({ [file]: '{"a":"é"}' });
});

test("the channel takes a call after a line that is over the limit", async () => {
  const { root, write } = scratch();
  vi.stubGlobal("ORCR_DIST", root);
  const served = write("served", "");
  write("channel.cjs", `require("fs").appendFileSync(__dirname + "/served", process.argv[2] + "\\n");`);
  using _channel = serveChannel({ bounds: { shellEnv: { [CHANNEL_VARIABLE]: root } }, env: {} });
  const [requests, id] = [openFifo(join(root, "requests"), "write"), randomUUID()];
  requests.write(Buffer.alloc(LIMITS.line_bytes + 1, "a"));
  await new Promise((resolve) => requests.end(`\n${id}\n`, resolve));
  await expect.poll(() => readFileSync(served, "utf8")).toBe(`${join(root, id)}\n`);
});

test("a folder with only a FIFO in it has content, since a program could read settings from that", () => {
  const folder = join(scratch().root, ".qwen");
  mkdirSync(folder);
  expect(hasContent(folder)).toBe(false);
  makeFifos(join(folder, "settings.json"));
  expect(hasContent(folder)).toBe(true);
});
