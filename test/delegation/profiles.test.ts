import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";
import { working } from "./family.js";

/** With its one slot taken, a start shows the agent's settings and runs nothing. */
async function showroom(config: object, flags = "", programs: string[] = []) {
  const world = await createWorld({ config: { default_provider: "mock", max_live: 1, ...config }, programs });
  const { as } = await working(world, "parent", flags);
  const settings = async (flags: string, by = {}) => (await world.ok(`agent run ${flags} hi`, by)).agent;
  return { world, as, settings };
}

test("a flag beats the profile, which beats the parent, which beats config", async () => {
  const { as, settings } = await showroom(
    {
      permissions: "read_only",
      providers: { mock: { model: "config", reasoning_effort: "config" }, codex: { model: "codex-config" } },
      profiles: {
        role: { model: "profile", permissions: "plan" },
        other: { provider: "codex", model: "codex-profile" },
      },
    },
    "--model parent --effort parent --permissions edit",
    ["codex"],
  );
  expect(await settings("")).toMatchObject({ model: "config", effort: "config", permissions: "read_only" });
  expect(await settings("", as)).toMatchObject({ model: "parent", effort: "parent", permissions: "edit" });
  expect(await settings("--profile role", as)).toMatchObject({
    model: "profile",
    effort: "parent",
    permissions: "plan",
  });
  expect(await settings("--profile role --model flag --permissions read_only", as)).toMatchObject({
    profile: "role",
    model: "flag",
    permissions: "read_only",
  });
  // A model and an effort stay with their provider.
  expect(await settings("-a codex", as)).toMatchObject({ model: "codex-config", effort: null });
  expect(await settings("--profile other", as)).toMatchObject({ provider: "codex", model: "codex-profile" });
  expect(await settings("--profile other -a mock", as)).toMatchObject({ provider: "mock", model: "parent" });
});

test("a name in config that is no provider's gets a warning with its key", async () => {
  const world = await createWorld({ config: { providers: { claud: { model: "m" }, codex: { model: "m" } } } });
  const strays = [/providers.claud .*claude\?/, /default_provider .*codex\?/].map((text) =>
    expect.stringMatching(text),
  );
  expect((await world.orcr("config set default_provider codx")).warnings).toEqual(strays);
  expect((await world.fails("invalid_input", "agent ask hi")).warnings).toEqual(strays);
});

test("there are four built-in profiles, and one of the user's replaces its namesake entirely", async () => {
  const { world, settings } = await showroom({});
  const levels = { explore: "read_only", reviewer: "read_only", edit: "edit", tester: "workspace" };
  for (const [name, permissions] of Object.entries(levels))
    expect(await settings(`--profile ${name}`)).toMatchObject({ permissions });
  expect((await world.fails("invalid_input", "agent run --profile reveiwer hi")).error.hint).toContain("reviewer");
  world.configure({ max_live: 1, profiles: { reviewer: { model: "mine" } } });
  expect(await settings("--profile reviewer")).toMatchObject({ model: "mine", permissions: "workspace" });
  world.configure({ profiles: { "Not A Name": {} } });
  await world.fails("config_invalid", "agent run hi");
});

test("a project's profile is found upward from the cwd and, unless trusted, replaces and raises nothing", async () => {
  const { world, settings } = await showroom({
    permissions: "edit",
    profiles: { role: { model: "user", reasoning_effort: "user" } },
  });
  const profiles = {
    role: { model: "project" },
    fresh: { permissions: "bypass", allowed_tools: ["read", "web"] },
  };
  world.write("repo/.orcr/config.json", `\uFEFF// ours\r\n${JSON.stringify({ profiles })}\r\n`);
  const cwd = world.mkdir("repo/deep/down");
  expect(await settings("--profile role", { cwd })).toMatchObject({ model: "user" });
  expect(await settings("--profile role --trust-project", { cwd })).toMatchObject({ model: "project", effort: null });
  expect(await settings(`--profile fresh --cwd ${cwd}`)).toMatchObject({ permissions: "edit" });
  expect(await world.orcr("agent run --profile fresh hi", { cwd })).toMatchObject({
    result: { agent: { permissions: "edit" } },
    warnings: [expect.stringContaining("can't grant bypass, web")],
  });
  for (const config of [
    { providers: { mock: { command: "true" } } },
    { permissions: "bypass" },
    { profiles: { role: { env: { A: "b" } } } },
  ]) {
    world.write("repo/.orcr/config.json", JSON.stringify(config));
    await world.fails("config_invalid", "agent run hi", { cwd });
  }
});

test("a denied tool call fails the turn under a profile, and is only listed without one", async () => {
  const world = await createWorld();
  const prompt = "@write a.txt x\n@say went on";
  const { error } = await world.fails("not_permitted", "agent ask --profile explore", prompt);
  expect(error.details).toMatchObject({ profile: "explore", tool: "edit" });
  expect(await world.ok("agent ask --allowed-tools read", prompt)).toMatchObject({
    text: "went on",
    denied: [{ tool: "edit" }],
  });
  expect(world.exists("a.txt")).toBe(false);
});

test.each(["10m", 0])("so does one that its caller denies, with a question_hold of %s", async (question_hold) => {
  const world = await createWorld({ config: { question_hold } });
  await world.ok("agent ask --name a --profile edit", "@write ../outside x");
  if (question_hold === 0) await expect.poll(() => world.processes().filter(({ agent }) => agent)).toEqual([]);
  const { result } = await world.fails("not_permitted", "agent answer a --deny");
  expect(result.denied).toMatchObject([{ tool: "edit" }]);
});

test.each(["claude", "codex"])(
  "the real %s gets a reviewer's persona, and fails when it tries to write",
  async (provider) => {
    const world = await createWorld({ programs: [provider] });
    await world.fails("not_permitted", "agent ask --profile reviewer", `@write ${world.cwd}/a.txt x`);
    expect(world.exists("a.txt")).toBe(false);
    const body = JSON.stringify(world.model.requests[0].body);
    expect(body).toContain("You review code and change nothing.");
    // Codex reads only through its shell.
    expect(/"name":"Bash"|exec_command/.test(body)).toBe(provider === "codex");
  },
);
