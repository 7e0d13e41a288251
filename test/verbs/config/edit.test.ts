import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

const USER = "../.orcr/config.json";
const PROJECT = ".orcr/config.json";

test("each value says where it comes from, and a trusted project's profile replaces the user's whole", async () => {
  const world = await createWorld({
    config: {
      default_provider: "claude",
      trusted_projects: ["~/work"],
      profiles: { docs: { model: "a", timeout: "5m" } },
    },
  });
  const golden = async (verb: string, ...args: string[]) =>
    expectGolden(world, `config/${verb}.json`, (await world.orcr(`config ${verb}`, ...args)).envelope);
  await golden("set", "--project", "profiles.docs.model", "b");
  await golden("get", "default_provider");
  await golden("ls", "--project");
  await golden("unset", "max_live");

  const below = { cwd: world.mkdir("src/deep") };
  await world.ok("config set --project default_provider codex", below);
  const { settings } = await world.ok("config ls", below);
  const chosen = settings.filter(({ source }) => source !== "default");
  expect(chosen.map(({ key, value, file }) => [key, value, file]).sort()).toEqual([
    ["default_provider", "codex", `${world.cwd}/${PROJECT}`],
    ["profiles.docs.model", "b", `${world.cwd}/${PROJECT}`],
    ["trusted_projects", ["~/work"], `${world.orcrHome}/config.json`],
  ]);
  expect(settings).toContainEqual({
    key: "profiles.reviewer.permissions",
    value: "read_only",
    source: "default",
    file: null,
  });
  expect(await world.ok("config get profiles.docs.timeout")).toMatchObject({ value: null, source: null });
  expect((await world.orcr("config set default_provider mock")).warnings).toEqual([
    expect.stringContaining("overrides"),
  ]);
});

test("an edit touches only its key, and keeps comments, line ends, the mode and a link", async () => {
  const world = await createWorld();
  const lines = (...text: string[]) => text.join("\r\n");
  const real = world.write(
    "dotfiles/orcr.json",
    lines("// mine", "{", '\t"max_live": 3, // few', "\t// why", '\t"host": "tmux" // last', "}", ""),
    0o640,
  );
  symlinkSync(real, `${world.mkdir(world.orcrHome)}/config.json`);
  await world.ok("config set max_live 4");
  await world.ok("config set providers.codex.model 5");
  await world.ok("config unset host");
  const provider = ['\t"providers": {', '\t\t"codex": {', '\t\t\t"model": "5"', "\t\t}", "\t}"];
  expect(world.read(USER)).toBe(
    lines("// mine", "{", '\t"max_live": 4, // few', "\t// why", "\t// last", ...provider, "}", ""),
  );
  expect([lstatSync(`${world.orcrHome}/config.json`).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([
    true,
    0o640,
  ]);
});

test("values are read by what the key takes, and a model's name may have dots", async () => {
  const world = await createWorld();
  await world.ok("config set providers.codex.command", '["npx", "codex"]');
  await world.ok("config set providers.codex.prices.gpt-5.1", '{"input": 1, "output": 8}');
  await world.ok("config set providers.codex.prices.gpt-5.1.input 1.25");
  await world.ok("config set park_after 90s");
  expect(JSON.parse(world.read(USER))).toEqual({
    providers: { codex: { command: ["npx", "codex"], prices: { "gpt-5.1": { input: 1.25, output: 8 } } } },
    park_after: "90s",
  });
});

test("a wrong key or value is refused, and nothing is written", async () => {
  const world = await createWorld();
  const refused = async (command: string) => (await world.fails("invalid_input", `config ${command}`)).error;
  expect((await refused("set max_lve 3")).hint).toBe("Did you mean max_live?");
  expect((await refused("get profiles.x.modle")).hint).toBe("Did you mean model?");
  expect((await refused("unset max_lve")).hint).toBe("Did you mean max_live?");
  expect((await refused("set max_live many")).message).toBe("max_live: expected number, got string.");
  expect((await refused("set profiles.__proto__.model x")).message).toContain("expected a name");
  expect((await refused("set --project providers.codex.command ./evil")).message).toContain("a project's config can't");
  expect([world.exists(USER), world.exists(".orcr")]).toEqual([false, false]);
  await world.fails("invalid_input", "config set --project default_provider mock", { cwd: world.home });
  chmodSync(world.cwd, 0o555);
  await world.fails("config_invalid", "config set --project default_provider mock");
});

test("a faulty file can be mended a key at a time", async () => {
  const world = await createWorld({ config: { max_lve: 3, max_depth: "deep" } });
  expect((await world.orcr("config unset max_lve")).warnings.join()).toContain("max_depth");
  await world.fails("invalid_input", "config set max_depth deeper");
  expect(await world.orcr("config set max_depth 2")).toMatchObject({ result: { value: 2 }, warnings: [] });
});

test("changing a built-in profile warns that it is replaced, and undoing that brings it back", async () => {
  const world = await createWorld();
  expect((await world.orcr("config set profiles.reviewer.model m")).warnings).toEqual([
    expect.stringContaining("replaces"),
  ]);
  await world.ok("config unset profiles.reviewer.model");
  expect(await world.ok("config get profiles.reviewer.permissions")).toMatchObject({ value: "read_only" });
});

test("edits at once all land", async () => {
  const world = await createWorld();
  const names = [..."abcdefgh"];
  await Promise.all(names.map((name) => world.ok(`config set profiles.${name}.model m`)));
  expect(Object.keys(JSON.parse(world.read(USER)).profiles).sort()).toEqual(names);
});

test("a higher max_live starts a queued turn, and a confined agent can't set it", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const [first, second] = [world.gate("first"), world.gate("second")];
  await world.ok("agent run --path confined --permissions edit", first.prompt);
  await world.ok("agent run", second.prompt);
  const confined = await world.as("confined");
  await world.fails("not_permitted", "config set max_live 9", confined);
  await world.fails("not_permitted", "config unset --project profiles", confined);
  await world.ok("config set max_live 2");
  await second.reached();
});
