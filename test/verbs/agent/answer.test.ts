import { expect, test } from "vitest";
import { HOUR, movableClock } from "../../support/clock.js";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

const QUESTION = "@ask Which database? | Postgres | SQLite";
const CURSOR = { programs: ["scripted-acp"], config: { providers: { cursor: { command: "scripted-acp" } } } };

test("it continues the blocked turn, which takes no other prompt meanwhile, and waits for it", async () => {
  const world = await createWorld();
  await world.fails("blocked", "agent ask --name plan --fail-blocked", QUESTION);
  const { error } = await world.fails("invalid_state", "agent resume plan hello");
  expect(error.hint).toContain("orcr agent answer /plan");
  await expectGolden(world, "agent/answer.json", (await world.orcr("agent answer plan postgres")).envelope);
  await world.fails("invalid_state", "agent answer plan SQLite");
});

test("of racing answers one wins, and the agent hears that one alone", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a", QUESTION);
  const words = ["one", "two", "three", "four"];
  const outcomes = await Promise.all(words.map((word) => world.orcr("agent answer a", word)));
  const winner = outcomes.findIndex(({ ok }) => ok);
  expect(outcomes[winner].result.text).toBe(words[winner]);
  expect(outcomes.toSpliced(winner, 1).map(({ error }) => error?.code)).toEqual(Array(3).fill("invalid_state"));
});

test("several questions take --answers, and a reply that doesn't fit leaves them open", async () => {
  const world = await createWorld(CURSOR);
  const options = (...labels: string[]) => labels.map((label) => ({ id: label.toLowerCase(), label }));
  const questions = [
    { id: "db", prompt: "Which database?", options: options("Postgres", "SQLite") },
    { id: "os", prompt: "Which systems?", options: options("Linux", "macOS"), allowMultiple: true },
  ];
  const request = JSON.stringify({ method: "cursor/ask_question", params: { questions } });
  const { blocked } = await world.ok("agent ask -a cursor --name a", `@tool request ${request}`);
  expect(blocked.questions).toMatchObject([
    { id: "db", multiple: false },
    { id: "os", multiple: true },
  ]);

  const { error } = await world.fails("invalid_input", "agent answer a Postgres");
  expect(error.hint).toContain(`--answers '{"db":"…","os":"…"}'`);
  await world.fails("invalid_input", "agent answer a --allow");
  await world.fails("usage", "agent answer a");
  for (const misfit of [{ db: "a" }, { db: ["a", "b"], os: "c" }, { db: "a", os: "b", typo: "c" }]) {
    await world.fails("invalid_input", "agent answer a --answers", JSON.stringify(misfit));
  }

  world.write(
    "answers.json",
    '\ufeff{\r\n"Which database?": "sqlite", // by its text\r\n"os": ["Linux", "macOS"]}\r\n',
  );
  expect(JSON.parse((await world.ok("agent answer a --answers answers.json")).text).outcome.answers).toEqual([
    { questionId: "db", selectedOptionIds: ["sqlite"] },
    { questionId: "os", selectedOptionIds: ["linux", "macos"] },
  ]);
});

test("an approval is never taken from a text, and a late denial is listed and told to the agent", async () => {
  const world = await createWorld({ config: { question_hold: 0 } });
  await world.ok("agent ask --name a --permissions edit", "@write ../outside.txt hello");
  await expect.poll(world.processes).toEqual([]);
  await world.fails("invalid_input", "agent answer a yes");
  await world.fails("usage", "agent answer a --allow --deny");
  expect(await world.ok("agent answer a --deny", "Stay inside.")).toMatchObject({
    denied: [{ tool: "edit" }],
    text: expect.stringMatching(/is denied.*Stay inside\./s),
  });
  expect(world.exists("../outside.txt")).toBe(false);
});

test("a blocked turn holds no slot, and past max_live the oldest lets go of its process", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  await world.ok("agent ask --name old", QUESTION);
  await world.ok("agent ask --name new", QUESTION);
  await expect.poll(() => world.processes().flatMap(({ agent }) => agent ?? [])).toEqual(["new"]);
  expect((await world.ok("agent answer old SQLite")).text).toBe("You asked: Which database?\nThe answer:\nSQLite");
  expect((await world.ok("agent answer new SQLite")).text).toBe("SQLite");
});

test("a blocked turn's clock stops, and once question_hold is over a new prompt may replace the answer", async () => {
  const world = await createWorld({ config: { question_hold: "2h" } });
  const clock = movableClock(world);
  await world.ok("agent ask --name a --timeout 1h", QUESTION);
  clock.pass(2 * HOUR);
  await expect.poll(world.processes).toEqual([]);
  expect(await world.agent("a")).toMatchObject({ status: "blocked" });
  expect(await world.ok("agent resume a @recall")).toMatchObject({ turn_number: 2, text: QUESTION });
});
