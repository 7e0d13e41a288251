import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";
import { delegate, waitingFor } from "./family.js";

test("ls and inspect show each agent's task, activity, files and cost", async () => {
  const world = await createWorld({ config: { max_live: 2 } });
  const gate = world.gate();
  await world.ok("agent run --name thinker", "@sleep 1h");
  await world.ok(
    "agent run --name lead",
    `Fix the build\n@write a.txt x\n@cost 0.25\n${delegate(world, "agent ask --name tooler", gate.prompt)}`,
  );
  await world.ok("agent run --name late hi");
  await gate.reached();
  await world.untilAgent("thinker", { activity: { kind: "thinking" } });
  await world.untilAgent("tooler", { activity: { kind: "tool", detail: "shell" } });
  const { agents } = await world.ok("agent ls");
  const listed = Object.fromEntries(agents.map((agent: { path: string }) => [agent.path, agent]));
  expect(listed).toMatchObject({
    lead: {
      ...waitingFor("tooler"),
      task: expect.stringMatching(/^Fix the build/),
      files_changed: ["a.txt"],
      usage: { cost_usd: 0.25 },
    },
    late: { task: "hi", activity: { kind: "waiting_for_slot" }, usage: { cost_usd: null } },
  });
  expect(await world.agent("lead")).toEqual(listed.lead);
  gate.open();
  expect((await world.ok("agent wait lead")).turns[0].agent.activity).toBeNull();
});

test("a real agent shows as writing while its answer streams", async () => {
  const world = await createWorld({ programs: ["claude"] });
  world.model.intercept = (_request, response) => {
    const message = {
      id: "msg_1",
      type: "message",
      role: "assistant",
      model: "m",
      content: [],
      usage: { input_tokens: 1, output_tokens: 1 },
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ])
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return true;
  };
  await world.ok("agent run --name writer hi");
  await expect.poll(() => world.model.requests.length).toBeGreaterThan(0);
  await world.untilAgent("writer", { activity: { kind: "writing" } });
});
