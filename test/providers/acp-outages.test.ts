import { expect, test } from "vitest";
import { CUSTOM_ACP, GEMINI, OPENCODE, OPENCODE_2, QWEN, type Subject } from "../conformance/subjects.js";
import { machineFor } from "../conformance/trial.js";
import { PNG } from "../support/images.js";
import { reply } from "../support/model/script.js";
import { sendJson } from "../support/model/server.js";
import { giveUpAtOnce } from "../support/no-retries.js";
import { createWorld, type World } from "../support/world.js";

const setUp = (subject: Subject, config = {}) =>
  createWorld(machineFor(subject, { config: { transient_backoff: "1ms", ...config } }));
const retriesOf = async (world: World) =>
  (await world.ok("agent inspect a")).events.filter(({ type }) => type === "transient_retry").map(({ data }) => data);

test("Gemini still has a turn that failed or stalled after a tool call, and goes on from there", async () => {
  const world = await setUp(GEMINI, { stall_timeout: "6s" });
  giveUpAtOnce(world);
  const call = { type: "shell", command: "echo once >> calls.txt" } as const;
  world.model.play(call, call, "silence", reply(["Seven."]));
  world.model.fail([null, 529, null]);
  const turn = await world.ok("agent ask --name a", "Count the plums.");
  expect(turn).toMatchObject({ text: "Seven.", delivery: "confirmed", transient_retries: 2 });
  const { prompts, body } = world.model.requests.at(-1);
  expect(prompts.filter((prompt) => prompt.includes("plums"))).toHaveLength(1);
  expect(JSON.stringify(body).match(/echo once/g)).toHaveLength(2);
});

test.each([GEMINI, OPENCODE, QWEN])(
  "$provider's short rate limit is retried, and is no usage limit",
  async (subject) => {
    const world = await setUp(subject);
    world.model.play(reply(["Seven."]));
    world.model.intercept = ({ prompts }, response) => {
      if (prompts.length > 1) return false;
      sendJson(response, 429, { error: { code: 429, message: "Slow down." } }, { "retry-after-ms": "1" });
      return true;
    };
    expect((await world.ok("agent ask --name a", "Count the plums.")).text).toBe("Seven.");
    expect(await retriesOf(world)).toMatchObject([{ code: "rate_limited" }]);
    expect(world.model.requests.at(-1).prompts).toEqual(["Count the plums.", expect.stringContaining("Go on")]);
  },
);

test("an agent that fails before its first tool call is not retried, since nothing says whether it kept the prompt", async () => {
  const world = await setUp(CUSTOM_ACP);
  const { result, error } = await world.fails("agent_failed", "agent ask", "@fail 503 Overloaded");
  expect([error.retryable, result.delivery, result.transient_retries]).toEqual([true, "confirmed", 0]);
  expect((await world.ok("agent ask", "@sh true\n@fail 503 Overloaded")).transient_retries).toBe(1);
});

test.each([OPENCODE, OPENCODE_2, QWEN])("$provider fails a turn whose image it would leave out", async (subject) => {
  const world = await setUp(subject);
  world.write("dot.png", PNG);
  const { error } = await world.fails("unsupported", `agent ask --model ${subject.otherModel} --image dot.png hello`);
  expect(error.message).toContain(subject.otherModel);
});
