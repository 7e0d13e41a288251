import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { withStore } from "../support/store.js";
import { createWorld } from "../support/world.js";

const STARTS = { png: "\x89PNG\r\n\x1a\n", jpeg: "\xff\xd8\xff\xe0", gif: "GIF89a", webp: "RIFF\n\0\0\0WEBP" };
const picture = (format: string, bytes = 100) => Buffer.from(STARTS[format].padEnd(bytes, "\xfe"), "latin1");
const stored = (world) => withStore(world, (store) => store.prepare("SELECT count(*) FROM images").pluck().get());

test("each format is known by its bytes, and the pictures go to a fallback too", async () => {
  const world = await createWorld();
  const flags = Object.keys(STARTS).map((format, at) => `--image ${world.write(`${at}.dat`, picture(format))}`);
  const { text } = await world.ok(`agent ask --model a --fallback mock:b ${flags.join(" ")}`, "@on a @block login");
  expect(text.split("\n").slice(-4)).toEqual(Object.keys(STARTS).map((format) => `[image/${format}, 100 bytes]`));
});

test("a fan-out keeps one copy, though the file goes, and none once its turns are over", async () => {
  const world = await createWorld();
  const [gate, file] = [world.gate(), world.write("a.png", picture("png"))];
  world.write("items.txt", "a\nb");
  const fanout = world.start("fanout --items items.txt --concurrency 1 --image a.png", `${gate.prompt}\n{item}`);
  await gate.reached();
  rmSync(file);
  expect(stored(world)).toBe(1);
  gate.open();
  const { items } = (await fanout.outcome()).result;
  expect([items[1].turn.text, stored(world)]).toEqual(["b\n[image/png, 100 bytes]", 0]);
});

test("a key is for the same pictures, and what is no picture or too large is refused", async () => {
  const world = await createWorld();
  world.write("a.png", picture("png"));
  world.write("large.png", picture("png", 11 * 2 ** 20));
  world.write("text.png", "<svg/>");
  await world.ok("agent ask --key k --image a.png look");
  for (const flags of ["", "--image large.png"])
    expect((await world.fails("key_conflict", `agent ask --key k ${flags} look`)).error.details.differs).toEqual([
      "images",
    ]);
  for (const [flags, cause] of [
    ["--image text.png", "not a PNG"],
    ["--image gone.png", "ENOENT"],
    ["--image large.png --image large.png", "together"],
  ])
    expect((await world.fails("invalid_input", `agent ask ${flags} look`)).error.message).toContain(cause);
});
