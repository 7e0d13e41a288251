import { expect, test } from "vitest";
import { createKitchen, LANGUAGES } from "./setup.js";

test.each(LANGUAGES)(
  "review-loop.%s sends Codex's findings back to the same Claude until it approves",
  async (language) => {
    const kitchen = await createKitchen(
      [
        ["Do this", '@sh echo \'{"problems": ["no test"]}\' > verdict'],
        ["Review these changes", "@sh cat verdict"],
        ["reviewer found: no test", "@sh echo '{\"problems\": []}' > verdict"],
      ],
      { programs: ["claude", "codex"] },
    );
    expect(await kitchen.cook(`review-loop.${language}`, ["Add a cache"])).toMatchObject({
      code: 0,
      stdout: "Approved in round 2.\n",
    });
    const patches = kitchen.prompts().flatMap((prompt) => prompt.match(/^\+\{.*/gm) ?? []);
    expect(patches).toEqual(['+{"problems": ["no test"]}', '+{"problems": []}']);
    expect((await kitchen.ok("agent ls --all")).agents).toMatchObject([
      { provider: "codex", permissions: "read_only" },
      { provider: "codex", permissions: "read_only" },
      { provider: "claude", turn_count: 2 },
    ]);
  },
);

test.each(LANGUAGES)("route.%s gives a bug to an agent that may edit, and the rest to no one", async (language) => {
  const kitchen = await createKitchen([
    ["ticket: It crashes", '{"kind": "bug"}'],
    ["ticket: Buy now", '{"kind": "other"}'],
    ["Fix this bug, with a test: It crashes", "@write fix done\nFixed."],
  ]);
  const route = (input: string) => kitchen.cook(`route.${language}`, [], { input });
  expect(await route("It crashes")).toMatchObject({ code: 0, stdout: "Fixed.\n" });
  expect(kitchen.read("fix")).toBe("done");
  expect(await route("Buy now")).toMatchObject({ code: 0, stdout: "Left for a person.\n" });
});

test.each(LANGUAGES)("questions.%s relays a question and an approval", async (language) => {
  const kitchen = await createKitchen([
    ["Add storage", "@ask Which database? | Postgres | SQLite\n@write ../outside yes"],
  ]);
  const { code, stdout, stderr } = await kitchen.cook(`questions.${language}`, ["Add storage"], {
    input: "SQLite\ny\n",
  });
  expect(stdout).toMatch(/^Which database\?\n- Postgres\n- SQLite\n.* Allow\? \[y\/N]\nSQLite\n$/);
  expect([code, stderr, kitchen.read("../outside")]).toEqual([0, "", "yes"]);
});

test.each(LANGUAGES)("ci-review.%s passes only a change that was reviewed and found clean", async (language) => {
  const kitchen = await createKitchen([]);
  await kitchen.commit({ "a.js": "old" });
  await kitchen.commit({ "a.js": "new" });
  const review = (script: string, base = "HEAD~") => {
    kitchen.recue([["+new", script]]);
    return kitchen.cook(`ci-review.${language}`, [base]);
  };
  const clean = '{"defects": []}';
  expect(await review(clean)).toMatchObject({ code: 0, stdout: "No defects found.\n" });
  expect(await review('{"defects": ["a.js:1: wrong"]}')).toMatchObject({ code: 1, stdout: "a.js:1: wrong\n" });
  const notReviewed = { code: 2, stdout: "Not reviewed.\n" };
  expect(await review("@block login")).toMatchObject({
    ...notReviewed,
    stderr: expect.stringContaining("login_required"),
  });
  expect(await review(clean, "no-such-branch")).toMatchObject(notReviewed);
});

test("caller.py validates the envelope of an answer and of a failure", async () => {
  const kitchen = await createKitchen([["Why", "Because."]]);
  expect(await kitchen.cook("caller.py", ["Why?"])).toMatchObject({ code: 0, stdout: "Because.\n", stderr: "" });
  expect(await kitchen.cook("caller.py", ["How?"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^agent_failed: /),
  });
});
