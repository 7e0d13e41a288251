import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CodeCache } from "../src/os/cache/code.js";
import { Home } from "../src/os/home.js";
import { installTampered } from "./support/tamper.js";
import { createWorld } from "./support/world.js";

function setUp() {
  const home = new Home({ ORCR_HOME: mkdtempSync(join(tmpdir(), "orcr-")) });
  onTestFinished(() => rmSync(home.root, { recursive: true }));
  /** One process. It gives the source that it ran. */
  const run = (source: string, { succeeds = true, build = "b1" } = {}) => {
    const cache = new CodeCache(home, build);
    const value = cache.evaluate("main.js", "status", () => JSON.stringify(source));
    cache.save(succeeds);
    return value;
  };
  return { run, path: (...parts: string[]) => home.path("cache", "code", ...parts) };
}

test("a script is read once for each build, which replaces the cache of the others", () => {
  const { run, path } = setUp();
  expect([run("één"), run("two"), run("three", { build: "b2" })]).toEqual(["één", "één", "three"]);
  expect(readdirSync(path())).toEqual(["b2"]);
});

test("what a failed call compiled serves until one succeeds", () => {
  const { run, path } = setUp();
  expect([run("one", { succeeds: false }), run("two", { succeeds: false })]).toEqual(["one", "one"]);
  expect(readdirSync(path("b1"))).toEqual(["main.js status failed"]);
  expect(run("three")).toBe("one");
  expect(readdirSync(path("b1"))).toContain("main.js status");
});

test.for([
  ["empty", () => Buffer.alloc(0)],
  ["cut short", (bytes: Buffer) => bytes.subarray(0, -9)],
  ["all zeros", (bytes: Buffer) => Buffer.alloc(bytes.length)],
] as const)("a file that is %s is replaced", ([, damage]) => {
  const { run, path } = setUp();
  run("one");
  const file = path("b1", "main.js status");
  writeFileSync(file, damage(readFileSync(file)));
  expect([run("two"), run("three")]).toEqual(["two", "two"]);
});

test("a process that outlives an upgrade can still load the rest of its own code", async () => {
  const world = await createWorld();
  // The verb's own chunk is loaded only after this has run.
  installTampered(world, {
    edits: [[/async function loadVerb\(\w+\)\{/, '$&require("fs").rmSync(ORCR_DIST+"/chunks.txt");']],
  });
  await world.sh("chmod 777 ~/installed/dist", { privileged: true });
  expect(await world.ok("agent ls")).toMatchObject({ agents: [] });
  expect(world.exists("../installed/dist/chunks.txt")).toBe(false);
});
