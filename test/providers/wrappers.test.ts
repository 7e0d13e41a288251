import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, type World } from "../support/world.js";
import { noisyWrapper, wrapped } from "../support/wrapped.js";

async function manifestOf(world: World, provider: string) {
  const [manifest] = (await world.ok("providers", provider)).providers;
  expect(manifest.tested_versions).toContain(manifest.version);
  return manifest;
}

const ask = async (world: World, provider: string, name = "a", host = "headless") =>
  expect((await world.ok(`agent ask --name ${name} --host ${host} --timeout 60s -a ${provider} hello`)).text).toBe(
    "hello",
  );

test("behind a wrapper Claude has its version, its login and a turn, and a lost session is told as one", async () => {
  const world = await wrapped("claude", `echo 'Shim 9.8.7' >&2\n${noisyWrapper("claude")}`);
  expect(await manifestOf(world, "claude")).toMatchObject({ logged_in: true, models: expect.any(Array) });
  await ask(world, "claude");
  await ask(world, "claude", "b", "tmux");
  await expect.poll(world.processes).toEqual([]);
  rmSync(join(world.home, ".claude/projects"), { recursive: true });
  expect((await world.fails("continuity_unverified", "agent resume b hello")).error.hint).toContain("30 days");
});

test("behind a wrapper Codex has its version and a turn", async () => {
  const world = await wrapped("codex", noisyWrapper("codex"));
  await manifestOf(world, "codex");
  await ask(world, "codex");
  await ask(world, "codex", "b", "tmux");
});

test.each(["opencode", "opencode2"])(
  "behind a wrapper %s has its models, a confined turn and an export",
  async (name) => {
    const world = await wrapped(name, noisyWrapper(name));
    expect((await manifestOf(world, name)).models.map(({ id }) => id)).toEqual(["scripted/first", "scripted/other"]);
    await ask(world, name);
    expect(await world.orcr("agent export a --out a.json")).toMatchObject({ ok: true, warnings: [] });
  },
);

test("behind a wrapper the mock has a turn", async () => {
  const world = await createWorld();
  const [{ command }] = (await world.ok("providers mock")).providers;
  world.configure({ providers: { mock: { command: ["sh", "-c", noisyWrapper(command.join(" ")), "wrapper"] } } });
  await ask(world, "mock");
});

test("a wrapper that fails gives no version, though it names one", async () => {
  const world = await wrapped("opencode", "echo 'Not installed: opencode v1.19.5'; exit 1");
  expect((await world.ok("providers opencode")).providers).toMatchObject([{ version: null, models: null }]);
  expect((await world.fails("unsupported", "agent ask hello")).error.hint).toContain("--version");
});
