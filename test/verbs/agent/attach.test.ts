import { describe, expect, test } from "vitest";
import { HERDR, TMUX } from "../../panes/hosts.js";
import { kill } from "../../support/machine.js";
import { takeSeat } from "../../support/seat.js";
import { createWorld, type World } from "../../support/world.js";

/** Runs the verb at a terminal of its own, whose shell says `exit CODE` afterwards. */
async function attach(world: World, words: string, before = "") {
  const seat = await takeSeat(world, { width: 140, height: 40 });
  await seat.enter(`${before}orcr agent attach ${words}; echo exit $?`);
  return seat;
}

const attaching = (world: World) => world.processes().filter(({ command }) => /orcr agent attach/.test(command));
const tuis = (world: World) =>
  world.processes().filter(({ agent, command }) => agent && /settings\.json/.test(command));

describe.each([
  { host: TMUX, detach: "d" },
  { host: HERDR, detach: "q" },
])("a pane of $host.name", ({ host, detach }) => {
  test("is watched and typed to by one person at a time, and goes on without them", async () => {
    const world = await host.createWorld({ config: { host: host.name } });
    const gate = world.gate();
    const first = await attach(world, "w", `orcr agent run -a mock --name w '${gate.prompt}' >/dev/null; `);
    await first.sees("you: @sh ");
    const refused = await attach(world, "w");
    await refused.sees(/attached to w already[\s\S]*--takeover[\s\S]*exit 4/);
    await refused.enter("clear; orcr agent attach w --takeover; echo exit $?");
    await first.sees(/Someone else has taken over w\.\nexit 0/);
    await refused.sees("you: @sh ");
    gate.open();
    await world.ok("agent wait w");
    await refused.enter("@say typed");
    await refused.sees("mock: typed");
    await refused.keys("C-b", detach);
    await refused.sees("exit 0");
    await world.untilAgent("w", { status: "idle", turn_count: 2 });
    expect((await world.ok("agent logs w --screen")).text).toContain("mock: typed");

    await first.enter("clear; orcr agent attach w; echo exit $?");
    await first.sees("mock: typed");
    await world.ok("agent kill w");
    await first.sees(/w has ended\.\nexit 0/);
  });
});

test("a watched agent is not collected until the person leaves", async () => {
  const world = await createWorld({ config: { host: "tmux" } });
  const gate = world.gate();
  await world.ok("agent run -a mock --name w --gc immediate", gate.prompt);
  const seat = await attach(world, "w");
  await seat.sees("you: @sh ");
  gate.open();
  expect((await world.ok("agent wait w")).turns).toMatchObject([{ status: "completed", agent: { status: "idle" } }]);
  await seat.keys("C-b", "d");
  await seat.sees("exit 0");
  expect(await world.agent("w")).toMatchObject({ exit_reason: "completed" });

  await seat.enter("clear; orcr agent attach w; echo exit $?");
  await seat.sees("mock>");
  await seat.keys("C-d");
  await seat.sees("exit 0");
});

describe("a headless agent", () => {
  test("is opened in its own TUI, with its own environment, and its turns wait meanwhile", async () => {
    const world = await createWorld();
    const { agent } = await world.ok("agent ask -a mock --name w --gc never --env KEY=its-own first");
    const seat = await attach(world, "w", "cd /; ");
    await seat.sees("mock>");
    await seat.enter("@sh echo $KEY $ORCR_PATH $PWD");
    await seat.sees(`mock: its-own w ${world.cwd}`);
    await world.ok("agent send w third");
    expect(await world.agent("w")).toMatchObject({ status: "queued", activity: { kind: "waiting_for_person" } });

    const other = await attach(world, "w --takeover");
    await seat.sees(/taken over w\.\nexit 0/);
    await other.sees("mock>");
    expect(tuis(world)).toHaveLength(1);
    await other.keys("C-d");
    await other.sees("exit 0");
    const { turns } = await world.ok("agent wait w");
    expect(turns).toMatchObject([{ turn_number: 2, continuity: "verified", agent: { session_id: agent.session_id } }]);
    const said = (await world.ok("agent logs w")).messages.filter(({ role }) => role === "user");
    expect(said.map(({ text }) => text)).toEqual([
      "first",
      expect.stringContaining("@sh echo"),
      expect.stringContaining("third"),
    ]);
  });

  test("that has ended comes back for the visit; one that ended badly, only with --recover", async () => {
    const world = await createWorld();
    await world.ok("agent ask -a mock --name w first");
    const seat = await attach(world, "w");
    await seat.sees("mock>");
    expect(await world.agent("w")).toMatchObject({ status: "idle" });
    await seat.keys("C-d");
    await seat.sees("exit 0");
    expect(await world.agent("w")).toMatchObject({ exit_reason: "completed" });

    await world.fails("agent_failed", "agent resume w", "@fail oops");
    await seat.enter("clear; orcr agent attach w; echo exit $?");
    await seat.sees(/orcr agent attach \/w --recover\nexit 4/);
    await seat.enter("clear; orcr agent attach /w --recover; echo exit $?");
    await seat.sees("mock>");
    await world.ok("agent kill w");
    expect(tuis(world)).toEqual([]);
    await seat.sees(/w has ended\.\nexit 0/);
  });

  test("is let go however the person goes, and their shell and its jobs are left alone", async () => {
    const world = await createWorld();
    await world.ok("agent ask -a mock --name w --gc never first");
    const seat = await attach(world, "w", "sleep 600 & ");
    await seat.sees("mock>");
    const [{ pid }] = tuis(world);
    kill(pid, "SIGSTOP");
    kill(attaching(world)[0].pid);
    await world.ok("agent resume w second");
    expect(tuis(world)).toEqual([]);
    expect(world.processes().map(({ command }) => command)).toContain("sleep 600");

    await seat.enter("kill %1; clear; orcr agent attach w");
    await expect.poll(() => tuis(world)).toHaveLength(1);
    await seat.tmux("respawn-pane", "-k", "sh");
    await expect.poll(() => [...attaching(world), ...tuis(world)]).toEqual([]);
    await expect.poll(() => world.processes().filter(({ role }) => role)).toEqual([]);
  });

  test("is refused while it is busy, without a terminal, and to a caller with fewer rights", async () => {
    const world = await createWorld();
    await world.ok("agent run -a mock --name w --permissions edit", world.gate().prompt);
    await world.fails("usage", "agent attach w");
    await world.fails("not_found", "agent attach nobody");
    await world.fails("invalid_state", "agent logs w --screen");
    const seat = await attach(world, "w");
    await seat.sees(/no pane to look at[\s\S]*agent interrupt \/w[\s\S]*exit 4/);
    await world.ok("agent ask -a mock --name q", "@ask Which?");
    await seat.enter("clear; orcr agent attach q");
    await seat.sees("orcr agent answer /q ANSWER");
    await seat.enter(`clear; ORCR_ID=${(await world.agent("w")).id} orcr agent attach w; echo exit $?`);
    await seat.sees("exit 8");
  });
});
