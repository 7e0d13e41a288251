import type { ServerResponse } from "node:http";
import { expect, test } from "vitest";
import { sendJson } from "../support/model/server.js";
import { editStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

const WAITING = { status: "queued", activity: { kind: "waiting_for_limit" } };

const untilOnlyTheAlarmIsLeft = (world: World) =>
  expect.poll(() => [...new Set(world.processes().map(({ role }) => role?.split(":")[0]))]).toEqual(["alarm"]);

async function liftLimit(world: World, target: string) {
  editStore(world, "UPDATE turns SET not_before = 1 WHERE not_before IS NOT NULL; DELETE FROM quotas");
  return (await world.ok("agent wait", target)).turns[0];
}

test("a turn waits for the reset and goes on in its session, and its events and envelope say so", async () => {
  const world = await createWorld();
  const { result, lines } = await world.orcr("agent ask --on-limit wait --stream", "@sh true\n@block limit 2s");
  expect(result).toMatchObject({ status: "completed", turn_number: 1, limit_waits: 1, usage: { output_tokens: 20 } });
  expect(result.text).toContain("Go on");
  const [first, deferred, second] = lines.filter(({ type }) => type === "session" || type === "deferred");
  expect(second.data.session_id).toBe(first.data.session_id);
  expect(Date.parse(second.at)).toBeGreaterThanOrEqual(Date.parse(deferred.data.until));
});

test("the alarm resumes it when no one is waiting", async () => {
  const world = await createWorld();
  await world.ok("agent run --name a --gc immediate --on-limit wait", "@block limit 2s");
  await expect.poll(world.processes).toEqual([]);
  expect((await world.ok("agent inspect a")).turn).toMatchObject({ status: "completed", limit_waits: 1 });
});

test.each([
  ["kill", "killed"],
  ["interrupt", "interrupted"],
])("%s ends the wait and leaves nothing behind", async (verb, status) => {
  const world = await createWorld();
  const asking = world.start("agent ask --name a --gc never --on-limit wait", "@block limit 5h");
  await world.untilAgent("a", WAITING);
  await world.ok(`agent ${verb} a`);
  expect((await asking.outcome()).result).toMatchObject({ status, limit_waits: 1 });
  await expect.poll(world.processes).toEqual([]);
});

const RESET = Date.parse("2100-01-01T00:00:30Z");
const REFUSALS: Record<string, (response: ServerResponse) => void> = {
  claude: (response) =>
    sendJson(response, 429, { type: "error", error: { type: "rate_limit_error" } }, { "retry-after": "3600" }),
  codex: (response) => sendJson(response, 429, { error: { type: "usage_limit_reached", resets_at: RESET / 1000 } }),
};

test.each(["claude", "codex"])("the real %s waits with no process, then knows what it had done", async (provider) => {
  const world = await createWorld({ programs: [provider] });
  world.model.intercept = ({ toolResults }, response) => {
    if (toolResults.length > 0) REFUSALS[provider](response);
    return toolResults.length > 0;
  };
  await world.ok("agent run --name a --on-limit wait", "@sh echo $((6 * 7)) steps | tee -a steps");
  await world.untilAgent("a", WAITING);
  await untilOnlyTheAlarmIsLeft(world);
  const { session_id } = await world.agent("a");
  world.model.intercept = null;
  expect(await liftLimit(world, "a")).toMatchObject({ status: "completed", limit_waits: 1, agent: { session_id } });
  const { prompts, body } = world.model.requests.at(-1);
  expect(prompts).toEqual([expect.stringContaining("tee -a steps"), expect.stringContaining("Go on")]);
  expect(JSON.stringify(body)).toContain("42 steps");
  expect(world.read("steps")).toBe("42 steps\n");
});

test.each(["claude", "codex", "gemini"])("the real %s keeps a prompt that met the limit at once", async (provider) => {
  const world = await createWorld({ programs: [provider] });
  await world.ok("agent run --name a --on-limit wait", "the word is plum\n@block limit");
  await world.untilAgent("a", WAITING);
  world.model.intercept = (request) => {
    request.prompts = ["@say at last"];
    return false;
  };
  expect(await liftLimit(world, "a")).toMatchObject({ status: "completed", text: "at last" });
  expect(JSON.stringify(world.model.requests.at(-1).body)).toContain("the word is plum");
});
