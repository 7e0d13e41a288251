import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { CLAUDE, CODEX } from "../conformance/subjects.js";
import { HEADLESS, machineFor } from "../conformance/trial.js";
import { TMUX } from "../panes/hosts.js";
import { TOKENS } from "../support/model/script.js";
import { sendEvents } from "../support/model/server.js";
import type { World } from "../support/world.js";

/** What one scripted request costs at these dollars a million tokens. */
const requestAt = (input: number, cached: number, output: number) =>
  ((TOKENS.input - TOKENS.cached) * input + TOKENS.cached * cached + TOKENS.output * output) / 1e6;

const usageOf = (requests: number, each: number) => ({
  input_tokens: requests * TOKENS.input,
  cached_input_tokens: requests * TOKENS.cached,
  output_tokens: requests * TOKENS.output,
  cost_usd: expect.closeTo(requests * each, 9),
  unpriced_turns: 0,
});

async function byModel(world: World, pattern: string) {
  const { groups } = await world.ok("usage --by model", pattern);
  return Object.fromEntries(groups.map(({ key, usage }) => [key, usage]));
}

describe.each([HEADLESS, TMUX])("on $name", (host) => {
  const setUp = (subject: typeof CODEX) => host.createWorld(machineFor(subject, { config: { host: host.name } }));

  test.each([
    ["Claude", CLAUDE, "claude-sonnet-4-6", requestAt(3, 0.3, 15)],
    ["Codex", CODEX, "gpt-5.5", requestAt(5, 0.5, 30)],
  ])("%s's requests count once, and a model with no price ends a budget's turn", async (_, subject, model, each) => {
    const world = await setUp(subject);
    const ask = `agent ask --path t/a --key k --max-budget-usd 1 --model ${model}`;
    expect((await world.ok(ask, "@sh true")).usage).toEqual(usageOf(2, each));
    expect((await world.ok(ask, "@sh true")).replayed).toBe(true);
    await world.ok("agent resume t/a again");
    await world.ok("agent fork t/a --path t/b forked");
    expect(await world.ok("usage")).toMatchObject({ turns: 3, total: usageOf(4, each) });
    expect(await byModel(world, "t/*")).toEqual({ [model]: usageOf(4, each) });

    const local = "agent fork t/b --path local --model my-local-model";
    const { error } = await world.fails("unsupported", local, "@sh true");
    expect(error.message).toContain("no price for my-local-model");
    await world.sh(/orcr config set .*/.exec(error.hint)[0].replaceAll("N", "2"));
    expect((await world.ok(local, "hello")).usage).toEqual(usageOf(1, requestAt(2, 2, 2)));
  });

  test("Codex's fast tier has no price, in any turn", async () => {
    const world = await setUp(CODEX);
    world.write("../.codex/config.toml", `service_tier = "fast"\n${world.read("../.codex/config.toml")}`);
    await world.ok("agent ask --name a --gc never --permissions bypass hello");
    expect((await world.ok("agent resume a again")).agent.usage).toMatchObject({ cost_usd: null, unpriced_turns: 2 });
  });

  test("Codex's default model has a price, and each request has that of the model that answered it", async () => {
    const world = await setUp(CODEX);
    const { model, usage } = await world.ok("agent ask --name a --max-budget-usd 1 hello");
    expect(usage).toMatchObject({ cost_usd: expect.any(Number), unpriced_turns: 0 });

    const helper = { task_name: "child", message: "go", fork_turns: "none", model: "gpt-6-luna" };
    world.model.intercept = ({ body }, response) => {
      if (body.model !== helper.model) return false;
      const id = `resp_${randomUUID()}`;
      const details = { cached_tokens: 100_000, cache_write_tokens: 50_000 };
      const long = { input_tokens: 300_000, input_tokens_details: details, output_tokens: 10, total_tokens: 300_010 };
      sendEvents(response, [
        { type: "response.created", response: { id } },
        { type: "response.completed", response: { id, usage: long } },
      ]);
      return true;
    };
    await world.ok("agent resume a", `@tool collaboration.spawn_agent ${JSON.stringify(helper)}`);
    const groups = await byModel(world, "a");
    expect(Object.keys(groups).sort()).toEqual([helper.model, model].sort());
    // Over 272,000 tokens, so at the higher tier.
    expect(groups[helper.model].cost_usd).toBeCloseTo((150_000 * 0.2 + 100_000 * 0.02 + 50_000 * 0.25 + 7.5) / 1e6, 9);

    world.model.intercept = (_, response) => !response.setHeader("openai-model", "gpt-5.2");
    expect((await world.ok("agent resume a hello")).usage).toEqual(usageOf(1, requestAt(1.75, 0.175, 14)));
  });
});

test("a budget ends Codex's turn if its own config names a model with no price", async () => {
  const world = await HEADLESS.createWorld(machineFor(CODEX, {}));
  world.write(".codex/config.toml", 'model = "my-local-model"');
  const { error } = await world.fails("unsupported", "agent ask --trust-project --max-budget-usd 1", "@sleep 1h");
  expect(error.details.model).toBe("my-local-model");
  const { usage } = await world.ok("agent ask --trust-project hello");
  expect(usage).toMatchObject({ input_tokens: TOKENS.input, cost_usd: null, unpriced_turns: 1 });
});
