import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

test("it gives the manifest of every provider, installed or not", async () => {
  const world = await createWorld();
  await expectGolden(world, "providers.json", (await world.orcr("providers cursor")).envelope);
  const { providers } = await world.ok("providers", { env: { ORCR_ALLOW_MOCK_PROVIDER: undefined } });
  expect(providers.map(({ name }) => name)).toEqual([
    "claude",
    "codex",
    "cursor",
    "gemini",
    "opencode",
    "opencode2",
    "copilot",
    "qwen",
  ]);
  expect(providers[1].caveats).toContainEqual(expect.stringContaining("list lanes as well as tasks"));
  expect((await world.fails("invalid_input", "providers claud")).error.hint).toContain("claude");
});

test("start-up is measured from this store's own turns", async () => {
  const world = await createWorld();
  const { timing } = await world.ok("agent ask hello");
  expect((await world.ok("providers mock")).providers[0].startup).toEqual({ median_ms: timing.startup_ms, samples: 1 });
});

test("what a CLI says is kept until --refresh, unless it is logged out or the cache is damaged, and asking leaves no process", async () => {
  const world = await createWorld({ programs: ["scripted-acp"] });
  const script = "echo >> ~/starts; sleep 1000 & exec scripted-acp $(cat ~/flags)";
  world.write("../bin/cursor-agent", `#!/bin/sh\n${script}\n`, 0o755);
  const ask = async (...flags: string[]) => {
    const [{ logged_in, version, models }] = (await world.ok("providers cursor", ...flags)).providers;
    return { logged_in, version, models: models?.length, starts: world.read("../starts").length };
  };
  world.write("../flags", "--logged-out");
  expect(await ask()).toEqual({ logged_in: false, version: "1.0.0", models: undefined, starts: 1 });
  world.write("../flags", "");
  expect(await ask()).toEqual({ logged_in: true, version: "1.0.0", models: 2, starts: 2 });
  expect(await ask()).toMatchObject({ models: 2, starts: 2 });
  expect(await ask("--refresh")).toMatchObject({ starts: 3 });

  const cache = `${world.orcrHome}/cache/provider-cursor.json`;
  const whole = world.read(cache);
  const damaged = [whole.slice(0, -20), "", JSON.stringify({ ...JSON.parse(whole), answer: {} })];
  for (const [index, content] of damaged.entries()) {
    world.write(cache, content);
    expect(await ask()).toMatchObject({ models: 2, starts: 4 + index });
  }
  expect(world.processes()).toEqual([]);
});

test("of a CLI that is broken nothing is claimed to be known, or kept", async () => {
  const world = await createWorld();
  const programs = ["claude", "codex", "cursor-agent", "gemini", "opencode", "opencode2", "copilot", "qwen"];
  for (const name of programs) world.write(`../bin/${name}`, "#!/bin/sh\necho it is broken; exit 1\n", 0o755);
  const unknown = { installed: true, version: null, logged_in: null, models: null };
  expect((await world.ok("providers")).providers.slice(0, programs.length)).toMatchObject(programs.map(() => unknown));
  expect(world.exists(`${world.orcrHome}/cache/provider-claude.json`)).toBe(false);
});
