import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { setSwitches } from "../support/herdr/places.js";
import { traffic } from "../support/herdr/wire.js";
import { takeSeat } from "../support/seat.js";
import { createWorld } from "../support/world.js";
import { herdrSession } from "./sessions.js";

async function setUp(programs: string[] = []) {
  const world = await createWorld({ programs: ["herdr", ...programs], config: { host: "headless" } });
  const lookAlike = world.write(
    "theirs/claude",
    '#!/bin/sh\necho thinking; read line; echo "got $line"; read line',
    0o755,
  );
  const session = herdrSession(world, "mine");
  await session.start();
  const pane_id = await session.open([lookAlike], "Their tab");
  const paths = async (words: string) => (await world.ok(`agent ls ${words}`)).agents.map(({ path }) => path);
  await expect.poll(() => paths("--unmanaged")).toEqual(["unmanaged/mine/w1_p2"]);
  return { world, session, pane_id, lookAlike, paths };
}

test("the agents in the user's sessions are listed after orcr's own, and are never directed or killed", async () => {
  const { world, session, pane_id, lookAlike, paths } = await setUp();
  const odd = herdrSession(world, "Mine");
  await odd.start();
  await odd.call("pane.report_agent", {
    pane_id: await odd.open([lookAlike]),
    source: "x",
    agent: "codex",
    state: "blocked",
  });
  await odd.call("pane.report_agent", { pane_id: await odd.open(["cat"]), source: "x", agent: "pi", state: "idle" });
  await session.open(["sh"]);
  await world.ok("agent ask -a mock --gc never --permissions edit --name own hi");
  const before = traffic(session).length;

  const [theirs, blocked] = ["unmanaged/mine/w1_p2", expect.stringMatching(/^unmanaged\/mine-\w{4}\/w1_p2$/)];
  expect(await paths("")).toEqual(["own"]);
  expect(await paths("--unmanaged")).toEqual(["own", blocked, theirs]);
  expect(await paths("--unmanaged --status blocked -a codex")).toEqual([blocked]);
  expect(await paths("unmanaged/mine/*")).toEqual([theirs]);
  const { envelope, result } = await world.orcr("agent inspect", theirs);
  await expectGolden(world, "status/unmanaged.json", envelope);
  await world.fails("ambiguous", "agent inspect unmanaged/**");
  await world.fails("not_found", "agent inspect unmanaged/mine/w9_p9");
  await world.fails("unsupported", "agent inspect --follow", theirs);
  await world.fails("not_permitted", "agent kill unmanaged/**");
  await world.fails("not_permitted", "agent send", theirs, "hi");
  await world.fails("not_permitted", "agent logs --screen", theirs, await world.as("own"));
  await world.ok("agent kill /**");
  const methods = traffic(session).map(({ request }) => request.method);
  expect(new Set(methods.slice(before))).toEqual(new Set(["ping", "session.snapshot"]));

  await session.call("pane.move", { pane_id, destination: { type: "new_workspace" } });
  expect(await world.agent(result.agent.id.slice(0, 8))).toMatchObject({ path: "unmanaged/mine/w3_p1" });
  setSwitches(world.env, { refuse: { "session.snapshot": "server_unavailable" } });
  const partial = await world.fails("host_unavailable", "agent ls --unmanaged --all");
  expect(partial.result.agents).toMatchObject([{ path: "own" }]);
});

test("one is read from its screen, or its transcript once herdr knows the session, and attached to", async () => {
  const { world, session, pane_id } = await setUp(["claude"]);
  const path = "unmanaged/mine/w1_p2";
  await world.fails("transcript_unavailable", "agent logs", path);
  const own = await world.run(["claude", "-p", "--output-format=json", "@say pong"], { input: "" }).done;
  const agent_session_id = JSON.parse(own.stdout).session_id;
  await session.call("pane.report_agent_session", {
    pane_id,
    source: "herdr:claude",
    agent: "claude",
    agent_session_id,
  });
  expect(await world.ok("agent logs --tail 1", path)).toMatchObject({ messages: [{ text: "pong" }], omitted: 1 });
  await world.fails("unsupported", "agent logs --last-response", path);

  const seat = await takeSeat(world);
  await seat.enter(`orcr agent attach ${path}; echo exit $?`);
  await seat.sees("thinking");
  await seat.enter("hello");
  await seat.sees("got hello");
  await seat.keys("C-b", "q");
  await seat.sees("exit 0");
  expect((await world.ok("agent logs --screen", path)).text).toBe("thinking\nhello\ngot hello");
});
