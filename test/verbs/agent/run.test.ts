import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { connectMcp } from "../../support/mcp-client.js";
import { createWorld } from "../../support/world.js";

test("it returns the agent, which is queued when there is no slot", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  await world.ok("agent run", world.gate().prompt);
  const { envelope } = await world.orcr("agent run --path review/auth --label Auth -p", "Review src/auth.ts");
  await expectGolden(world, "agent/run.json", envelope);
});

test("a command substitution around it returns while the turn runs", async () => {
  const world = await createWorld();
  const { stdout } = await world.sh('x=$(orcr agent run --name a "$PROMPT" 2>&1 3>&1); echo "$x"', {
    env: { PROMPT: world.gate().prompt },
  });
  expect(JSON.parse(stdout).ok).toBe(true);
  await world.untilAgent("a", { status: "working" });
});

test("names are generated, and {rand} is expanded", async () => {
  const world = await createWorld();
  expect((await world.ok("agent run hello")).agent.path).toMatch(/^mock_[a-z0-9]{5}$/);
  expect((await world.ok("agent run --path job_{rand}/w hello")).agent.path).toMatch(/^job_[a-z0-9]{5}\/w$/);
});

test("a path that is malformed or reserved is refused", async () => {
  const { call } = await connectMcp(await createWorld());
  for (const path of [
    "Upper",
    "main",
    "idle/a",
    "unmanaged/a",
    "a//b",
    "../a",
    "a/b/c/d/e/f/g/h/i",
    "a/*",
    "x".repeat(65),
  ])
    expect([path, (await call("agent_run", { prompt: "hello", path })).error?.code]).toEqual([path, "invalid_input"]);
});

test("a path is free again when its agent has ended, and then means the newer one", async () => {
  const world = await createWorld();
  const first = await world.ok("agent ask --name a one");
  const second = await world.ok("agent run --name a two");
  await world.fails("path_in_use", "agent run --name a three");
  expect((await world.agent("a")).id).toBe(second.agent.id);
  expect((await world.agent(first.agent.id.slice(0, 8))).id).toBe(first.agent.id);
});

test("it gives the socket by which tmux itself reaches the pane, as status does", async () => {
  const world = await createWorld();
  const { tmux_socket } = await world.ok("agent run --host tmux --path review/auth hello");
  await world.ok("agent wait review/auth");
  const listed = await world.run(["tmux", "-S", tmux_socket, "list-windows", "-a", "-F", "#W"]).done;
  expect([listed.stdout, (await world.ok("status")).hosts.tmux.socket]).toEqual(["review/auth\n", tmux_socket]);
});
