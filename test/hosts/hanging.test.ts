import { expect, test } from "vitest";
import { HERDR } from "../panes/hosts.js";
import { PARAMS } from "../support/herdr/api.js";
import { setSwitches } from "../support/herdr/places.js";
import { takeSeat } from "../support/seat.js";
import { herdrSession } from "./sessions.js";

test("a herdr that hangs fails only the verbs that need it, loses nothing, and works again", async () => {
  const world = await HERDR.createWorld({ config: { host: "herdr" } });
  const gate = world.gate();
  herdrSession(world, "orcr");
  await Promise.all([
    ...["kept", "prompted", "killed"].map((name) => world.ok("agent ask -a mock --gc never --name", name, "first")),
    world.ok("agent run -a mock --name busy", `${gate.prompt}\n@say done`),
    herdrSession(world, "mine").start(),
  ]);
  await gate.reached();
  const seat = await takeSeat(world, { width: 140, height: 40 });
  world.onCleanUp(() => setSwitches(world.env, {}));
  setSwitches(world.env, { hang: Object.keys(PARAMS) });

  const unanswered = (words: string) => world.fails("host_unavailable", words);
  await seat.enter("orcr agent attach kept; echo exit $?");
  const [status, started, resumed] = await Promise.all([
    world.ok("status"),
    unanswered("agent ask -a mock --name new hi"),
    unanswered("agent resume prompted second"),
    ...["status --check", "agent ls --unmanaged", "agent inspect unmanaged/mine/*", "agent logs kept --screen"].map(
      unanswered,
    ),
    world.ok("agent ask -a mock --host headless hi"),
    world.ok("agent kill killed"),
    seat.sees(/herdr didn't answer[\s\S]*exit 7/),
  ]);
  expect(status.hosts.herdr).toMatchObject({ running: null, orphan_panes: null, error: { code: "host_unavailable" } });
  expect([started.result.delivery, resumed.result.delivery]).toEqual(["not_sent", "not_sent"]);
  expect(world.processes().filter(({ agent }) => agent === "killed")).toEqual([]);
  gate.open();
  expect((await world.ok("agent wait busy")).turns).toMatchObject([{ status: "completed", text: "done" }]);

  setSwitches(world.env, {});
  for (const words of ["agent resume kept again", "agent resume prompted --recover again"]) {
    expect(await world.ok(words)).toMatchObject({ text: "again", continuity: "verified" });
  }
  expect((await world.ok("status --check")).hosts.herdr).toMatchObject({ orphan_panes: [], unmarked_panes: [] });
});

test("a herdr program that hangs is stopped, and nothing is started on it", async () => {
  const world = await HERDR.createWorld({ config: { host: "herdr" } });
  setSwitches(world.env, { hang: ["integration status", "session list"] });
  const verbs = ["agent run -a mock hi", "agent ls --unmanaged", "status --check"];
  const [automatic] = await Promise.all([
    world.ok("agent ask -a mock --host auto hi"),
    ...verbs.map((words) => world.fails("host_unavailable", words)),
  ]);
  expect((await world.ok("agent ls --all")).agents).toMatchObject([{ id: automatic.agent.id, host: "headless" }]);
  await expect.poll(world.processes).toEqual([]);
});
