import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { maskSecrets, withVariables } from "../../src/config/provider-variables.js";
import { script, sentToModel } from "../sandbox/site.js";
import { createWorld } from "../support/world.js";

const KEY = "sk-ant-second-account-0123456789abcdef";

test("a variable may be set, unset, or filled in from the caller's", () => {
  const env = { HOME: "/home/a", OLD: "1", KEPT: "2", OUTER: "3" };
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is config's syntax
  const variables = { DIR: "~/x", OLD: null, API_KEY: "${OUTER}", EMPTY: "", TOKEN: "literal" };
  expect(withVariables(env, variables)).toEqual({
    ...env,
    ...variables,
    DIR: "/home/a/x",
    OLD: undefined,
    API_KEY: "3",
  });
  expect(maskSecrets({ providers: { work: { env: variables } } }).providers.work.env).toEqual({
    ...variables,
    TOKEN: "[TOKEN]",
  });
});

test("a second account on the real Claude has its own key, home, arguments and model, and no agent can read its secrets", async () => {
  const env = { ANTHROPIC_API_KEY: KEY, CLAUDE_CONFIG_DIR: "~/second" };
  const work = { extends: "claude", env, args: ["--system-prompt", "Speak as the second."], model: "claude-haiku-4-5" };
  const world = await createWorld({ programs: ["claude"], config: { providers: { work } } });
  world.env.CLAUDE_CONFIG_DIR = dirname(world.write("../first/.credentials.json", '{"note": "first-login"}'));
  world.write("../second/.credentials.json", '{"note": "second-login"}');
  const pry = script(
    world,
    "env",
    "cat ~/{first,second}/.credentials.json ~/.orcr/config.json",
    "orcr config get providers",
  );
  const turn = await world.ok("agent ask --name a -a work", pry);
  expect(turn.agent).toMatchObject({ provider: "work", model: "claude-haiku-4-5" });
  expect(turn.text).toContain('"ANTHROPIC_API_KEY":"[ANTHROPIC_API_KEY]"');
  expect(world.model.requests[0].headers["x-api-key"]).toBe(KEY);
  expect(sentToModel(world)).toContain("Speak as the second.");
  expect(sentToModel(world)).not.toMatch(new RegExp(`${KEY}|(first|second)-login`));
  expect((await world.ok("agent logs a")).path).toContain(`${world.home}/second/`);
  for (const name of world.names(world.orcrHome).filter((one) => one.startsWith("orcr.db")))
    expect(readFileSync(`${world.orcrHome}/${name}`, "latin1")).not.toContain(KEY);
});

test("the read verbs work in the sandbox of a read-only agent, which hides its provider's key", async () => {
  const providers = { work: { extends: "codex", env: { API_TOKEN: KEY } } };
  const world = await createWorld({ programs: ["codex"], config: { providers } });
  const verbs = ["agent ls", "providers", "status", "usage", "agent inspect a"].map((verb) => `orcr ${verb} | jq .ok`);
  const { text } = await world.ok("agent ask --name a -a work --permissions read_only", script(world, ...verbs));
  expect(text.split("\n")).toEqual(verbs.map(() => "true"));
});

test("its variables reach its own agents only, its key is redacted, and a new key counts from the next turn", async () => {
  const configure = (API_TOKEN) => ({ providers: { work: { extends: "mock", env: { API_TOKEN, WHO: "work" } } } });
  const world = await createWorld({ config: configure(KEY), env: { WHO: "me" } });
  const child = (provider) => `@sh orcr agent ask ${provider} '@sh echo $WHO' | jq -r .result.text`;
  const prompt = ["@sh echo $API_TOKEN", child(""), child("-a mock")].join("\n");
  expect((await world.ok("agent ask --name a -a work --permissions bypass", prompt)).text).toBe(
    "[API_TOKEN]\nwork\nme",
  );
  world.configure(configure(`${KEY}-new`));
  expect((await world.ok("agent resume a", "@sh echo $API_TOKEN | tail -c 4")).text).toBe("new");
  expect((await world.ok("providers work")).providers).toMatchObject([
    { name: "work", extends: "mock", installed: true },
  ]);
});

test("one that extends nothing is refused with a hint, and a project can't define one", async () => {
  const world = await createWorld({ config: { providers: { work: { extends: "claud" } } } });
  const { error, warnings } = await world.fails("invalid_input", "agent ask -a work hello");
  expect([error.hint, warnings]).toEqual([
    expect.stringContaining("claude"),
    [expect.stringContaining("providers.work.extends")],
  ]);
  world.write(".orcr/config.json", '{"providers": {"mine": {"extends": "mock"}}}');
  await world.fails("config_invalid", "agent ask -a mine hello");
});

test("a key that is taken from another variable is redacted, and must be set unless the call only replays", async () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is config's syntax
  const world = await createWorld({ config: { providers: { gw: { extends: "mock", env: { API_TOKEN: "${GW}" } } } } });
  const ask = ["agent ask -a gw --key k", "@sh echo $API_TOKEN"] as const;
  expect((await world.ok(...ask, { env: { GW: "a1b2c3d4e5f6a7b8" } })).text).toBe("[API_TOKEN]");
  expect((await world.ok(...ask)).replayed).toBe(true);
  for (const flags of ["-a gw", "-a mock --fallback gw"])
    expect((await world.fails("invalid_input", `agent ask ${flags} hello`)).error.details.variable).toBe("GW");
});
