import { describe, expect, test } from "vitest";
import { CLAUDE, CODEX } from "../conformance/subjects.js";
import { eventsOf, machineFor } from "../conformance/trial.js";
import { reply } from "../support/model/script.js";
import { giveUpAtOnce } from "../support/no-retries.js";
import { createWorld, type World } from "../support/world.js";

const REQUEST = "Count the plums.";
/** In epoch seconds. Claude ignores a window that resets much later than it can. */
const RESET = Math.round(Date.now() / 1000) + 4 * 3600;
const SUBSCRIBER = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy-token" };

const ALLOWANCE = new Map<string, string | number>([
  ["x-codex-primary-used-percent", 42],
  ["x-codex-primary-reset-at", RESET],
  ["anthropic-ratelimit-unified-status", "allowed"],
  ["anthropic-ratelimit-unified-5h-utilization", 0.42],
  ["anthropic-ratelimit-unified-5h-reset", RESET],
]);

/** How many times the model's latest request has the prompt. */
const copiesSeen = ({ model }: World) => model.requests.at(-1).prompts.join().split(REQUEST).length - 1;
const retried = async (world: World) => (await eventsOf(world, "a", "transient_retry")).map(({ code }) => code);

describe.each(["headless", "tmux"])("on %s", (host) => {
  test.each([CLAUDE, CODEX])(
    "$provider outlasts a stall in its first request, a cut and a 429, and says what is left of its allowance",
    async (subject) => {
      const config = { host, stall_timeout: "6s", transient_backoff: "1ms" };
      const world = await createWorld(machineFor(subject, { config, env: SUBSCRIBER }));
      giveUpAtOnce(world);
      world.model.fail([null, "cut", 429, null]);
      world.model.play("silence", reply(["Seven."]));
      world.model.intercept = (_, response) => {
        for (const [name, value] of world.model.requests.length > 3 ? ALLOWANCE : []) response.setHeader(name, value);
        return false;
      };
      const turn = await world.ok("agent ask --name a", REQUEST);
      expect(turn).toMatchObject({ status: "completed", text: "Seven.", delivery: "confirmed" });
      expect(await retried(world)).toEqual(["timeout", "agent_failed", "rate_limited"]);
      expect(copiesSeen(world)).toBe(1);

      // Claude's TUI records its allowance only at a limit.
      if (subject === CLAUDE && host === "tmux") return;
      const [{ quota }] = (await world.ok("providers", subject.provider)).providers;
      expect(quota.windows).toMatchObject([{ used_percent: 42, resets_at: new Date(RESET * 1000).toISOString() }]);
    },
  );

  test("claude keeps the request when orcr cuts its retries of a 429 short", async () => {
    const world = await createWorld(machineFor(CLAUDE, { config: { host, transient_backoff: "1ms" } }));
    world.model.play(reply(["Seven."]));
    world.model.intercept = ({ prompts }) => {
      world.model.fail([prompts.join().includes("Go on") ? null : 429]);
      return false;
    };
    expect((await world.ok("agent ask --name a", REQUEST)).text).toBe("Seven.");
    expect([await retried(world), copiesSeen(world)]).toEqual([["rate_limited"], 1]);
    // Claude alone would have made eleven.
    expect(world.model.requests.length).toBeLessThan(10);
  });

  test("codex gets a request once although the compaction before it fails", async () => {
    const world = await createWorld(machineFor(CODEX, { config: { host, transient_backoff: "1ms" } }));
    giveUpAtOnce(world);
    world.write("../.codex/config.toml", `model_auto_compact_token_limit = 50\n${world.read("../.codex/config.toml")}`);
    await world.ok("agent ask --name a --gc never hello");
    world.model.fail([500, null]);
    world.model.play(reply(["summary"]), reply(["Seven."]));
    expect((await world.ok("agent resume a", REQUEST)).text).toBe("Seven.");
    expect([await retried(world), copiesSeen(world)]).toEqual([["agent_failed"], 1]);
  });
});
