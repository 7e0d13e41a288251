import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installTampered } from "../support/tamper.js";
import { createWorld, readOutcome, type World } from "../support/world.js";

const ADDON = "better-sqlite3/build/Release/better_sqlite3.node";

test.each([
  ["is missing", (file: string) => rmSync(file)],
  ["was built for another Node or system", (file: string) => cpSync("/bin/sleep", file)],
])("an SQLite addon that %s is store_unavailable, with the command that mends it", async (problem, spoil) => {
  const world = await createWorld();
  installTampered(world, {});
  const modules = join(world.home, "installed/node_modules");
  rmSync(modules);
  cpSync(join(world.stage, "node_modules"), modules, { recursive: true });
  spoil(join(modules, ADDON));
  const { error } = await world.fails("store_unavailable", "agent ask hello");
  expect(error.message).toContain(problem);
  expect(error.hint).toContain(`npm run install --prefix '${modules}/better-sqlite3'`);
});

test("--env-file reaches orcr and not Node, from an agent's shell too", async () => {
  const world = await createWorld({ config: { permissions: "bypass" } });
  const command = "orcr loop create l @daily --env-file missing.env -- true";
  const { text } = await world.ok("agent ask", `@sh ${command}`);
  const envelopes = [readOutcome(await world.sh(command)), JSON.parse(text)];
  expect(envelopes).toMatchObject(Array(2).fill({ error: { code: "invalid_input" } }));
});

/** As Homebrew does it: each version has a folder, and a link on the PATH leads to the current one. */
function installNode(world: World, version: string) {
  const node = join(world.mkdir(`../cellar/${version}`), "node");
  cpSync(join(world.stage, "system/node"), node, { dereference: true });
  rmSync(join(world.bin, "node"), { force: true });
  symlinkSync(node, join(world.bin, "node"));
  return () => rmSync(node);
}

test("a scheduler's entry outlasts upgrades that remove the Node, or the orcr, which wrote it", async () => {
  const world = await createWorld();
  const removeFirst = installNode(world, "1");
  installTampered(world, {});
  const [{ content }] = (await world.ok("tick --print --scheduler cron")).entries;
  const command = content.replace("* * * * * ", "").replace(/>\/dev\/null.*/s, "");
  const tick = async () =>
    readOutcome(await world.run(["env", "-i", `HOME=${world.home}`, "/bin/sh", "-c", command]).done);

  removeFirst();
  installNode(world, "2");
  expect(await tick()).toMatchObject({ kind: "tick", ok: true });

  rmSync(join(world.home, "installed"), { recursive: true });
  rmSync(join(world.bin, "orcr"));
  symlinkSync(join(world.stage, "dist/orcr.cjs"), join(world.bin, "orcr"));
  expect(await tick()).toMatchObject({ kind: "tick", ok: true });
});

test("with orcr gone, its script says so, also where the orcr on the PATH leads back to that script", async () => {
  const world = await createWorld();
  installTampered(world, {});
  await world.ok("tick --print");
  for (const path of [join(world.home, "installed"), join(world.bin, "orcr")]) rmSync(path, { recursive: true });
  symlinkSync(join(world.orcrHome, "bin/orcr"), join(world.bin, "orcr"));
  expect(await world.sh("orcr tick")).toMatchObject({ code: 127, stderr: expect.stringContaining("Install it") });
});

test("a pending alarm goes off although its Node has been removed", async () => {
  const world = await createWorld({ config: { park_after: "1h" } });
  const removeFirst = installNode(world, "1");
  await world.ok("agent ask --name a --gc auto hello");
  await expect.poll(() => world.processes().every(({ role }) => role === "alarm")).toBe(true);
  const [shell] = world.processes().filter(({ command }) => command.startsWith("/bin/sh"));
  removeFirst();
  installNode(world, "2");
  // The command that follows the store's path is the one that it will run.
  const argv = shell.command.split("orcr.db ")[1].split(" ");
  expect(readOutcome(await world.run(argv, { env: { PATH: "/nowhere" } }).done)).toMatchObject({
    kind: "tick",
    ok: true,
  });
});
