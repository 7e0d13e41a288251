import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { MOCK } from "../conformance/subjects.js";
import { HOSTS, TMUX } from "./hosts.js";
import { setUp } from "./setup.js";

// `untilPlaces` asks the host, and `untilAtRest` the system, so what they wait for has happened with no verb's help.

describe.each(HOSTS)("on $name", (host) => {
  test("a parked pane moves to idle and back, and a reaped agent leaves nothing and is revived in a new pane", async () => {
    const desk = await setUp(MOCK, host, { config: { park_after: "100ms" } });
    await desk.ok("agent ask --path team/a --gc auto plum");
    await desk.untilPlaces("idle team/a");
    const { terminal } = await desk.pane("team/a");

    const gate = desk.gate();
    desk.configure({ host: host.name, park_after: "100ms", reap_after: "1s" });
    await desk.ok("agent send team/a", gate.prompt);
    await gate.reached();
    expect(await desk.driver.list()).toMatchObject([{ workspace: "team", terminal }]);
    gate.open();
    await desk.untilAtRest();
    expect(readdirSync(`${desk.orcrHome}/panes`)).toEqual([]);
    expect((await desk.agent("team/a")).exit_reason).toBe("reaped");

    await desk.ok("agent send team/a @recall");
    expect((await desk.ok("agent wait team/a")).turns).toMatchObject([
      { continuity: "verified", text: expect.stringContaining("plum") },
    ]);
  });
});

test("beyond max_idle_panes the longest idle is reaped, but never one that a person has typed to", async () => {
  const desk = await setUp(MOCK, TMUX, { config: { max_idle_panes: 3 } });
  for (const name of ["typed", "older", "newer"]) {
    await desk.ok(`agent ask --name ${name} --gc auto hello`);
    if (name !== "typed") continue;
    await desk.type(name, "mine");
    await desk.untilTurn(name, { origin: "person", status: "completed" });
  }
  await desk.ok("agent ask --name newest --gc auto hello");
  await desk.untilPlaces("default typed", "default newer", "default newest");
  expect((await desk.agent("older")).exit_reason).toBe("reaped");
});

test("an agent that a person has joined in mid-turn is left alone, with its question open, until they close its pane", async () => {
  const desk = await setUp(MOCK, TMUX, { config: { park_after: "1ms", reap_after: "1ms", question_hold: 0 } });
  const gate = desk.gate();
  await desk.ok("agent run --name a --gc immediate", gate.prompt);
  await gate.reached();
  await desk.type("a", "@ask Which?");
  await expect.poll(() => desk.screen("a")).toContain("you: @ask");
  gate.open();
  await desk.untilTurn("a", { status: "blocked" });

  // By the time that this one has gone, so would the other.
  await desk.ok("agent ask --name b --gc auto hello");
  await desk.untilPlaces("default a");
  await desk.type("a", "that one");
  await desk.untilTurn("a", { turn_number: 1, status: "completed", text: expect.stringContaining("that one") });
  await desk.ok("agent ask --name c --gc auto hello");
  await desk.untilPlaces("default a");
  expect((await desk.agent("a")).status).toBe("idle");

  await desk.driver.close(await desk.pane("a"));
  await desk.untilAtRest();
  expect((await desk.agent("a")).exit_reason).toBe("completed");
});
