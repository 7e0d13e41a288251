import { expect, test } from "vitest";
import { anthropic } from "../support/model/anthropic.js";
import { giveUpAtOnce } from "../support/no-retries.js";
import { createWorld } from "../support/world.js";

/** Claude reads the time at which a limit lifts only on a subscription. */
const SUBSCRIPTION = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy-token" };
const ITEMS = Array.from({ length: 20 }, (_, at) => `item${at}`);

test("a fan-out of 20 outlasts Claude's overload and its limit, and Codex does each item once", {
  timeout: 400_000,
}, async () => {
  const world = await createWorld({
    programs: ["claude", "codex"],
    env: SUBSCRIPTION,
    config: { transient_backoff: "10ms" },
  });
  giveUpAtOnce(world);
  world.model.fail([529, 529, 529, "limit"], anthropic);
  world.write("items.txt", ITEMS.join("\n"));
  const flags = "fanout -a claude --fallback codex --concurrency 2 --items items.txt";
  const { items, usage } = await world.ok(flags, "@sh echo {item} | tee -a done");

  const turns = items.map(({ turn }) => turn);
  const finished = { status: "completed", continuity: "new", agent: { provider: "codex" } };
  const fallbacks = [{ provider: "claude", code: "rate_limited" }];
  expect(turns).toMatchObject(
    ITEMS.map((item) => ({ ...finished, fallbacks, text: expect.stringMatching(`${item}$`) })),
  );
  expect(world.read("done").trim().split("\n").sort()).toEqual(ITEMS.toSorted());
  expect(turns.reduce((sum, turn) => sum + turn.transient_retries, 0)).toBe(3);
  // Only the two that were under way met the limit.
  expect(world.model.requests.filter(({ url }) => anthropic.accepts(url)).length).toBeLessThanOrEqual(5);

  const [claude] = (await world.ok("providers claude")).providers;
  expect(claude.quota.limits).toMatchObject([{ model: null, resets_at: expect.any(String) }]);
  expect((await world.ok("usage")).total).toEqual(usage);
  expect((await world.ok("agent ls --failed")).agents).toEqual([]);
});

test.each(["headless", "tmux"])("Codex finishes what Claude began on %s, and is told of it", async (host) => {
  const world = await createWorld({ programs: ["claude", "codex"], env: SUBSCRIPTION, config: { host } });
  world.model.play(
    { type: "shell", command: "echo $((6 * 7)) | tee first" },
    { type: "shell", command: "touch second" },
    { type: "text", text: "finished" },
  );
  world.model.fail([null, "limit"], anthropic);
  const turn = await world.ok("agent ask --name a -a claude --fallback codex", "Make two files");
  expect(turn).toMatchObject({
    ...{ text: "finished", files_changed: ["first", "second"], agent: { provider: "codex", host } },
    usage: { output_tokens: 30 },
  });
  expect(world.model.requests.at(-1).prompts).toEqual([
    expect.stringMatching(/tee first.*gave: 42.*changed so far:\n> first\n.*\nMake two files$/s),
  ]);
  const { groups } = await world.ok("usage --by provider");
  expect(Object.fromEntries(groups.map(({ key, usage }) => [key, usage.output_tokens]))).toEqual({
    claude: 10,
    codex: 20,
  });
  expect(JSON.stringify((await world.ok("agent logs", turn.fallbacks[0].agent_id)).messages)).toContain("tee first");
});
