import { expect, test } from "vitest";
import { createKitchen, LANGUAGES } from "./kitchen.js";

test.each(LANGUAGES)("fan-out.%s merges every review, and nothing if one is missing", async (language) => {
  const kitchen = await createKitchen([
    ["Review a.js", "A leaks."],
    ["Review b.js", "B races."],
    ["## a.js\nA leaks.\n\n## b.js\nB races.", "1. B races. 2. A leaks."],
  ]);
  const recipe = `fan-out.${language}`;
  expect(await kitchen.cook(recipe, ["a.js", "b.js"])).toMatchObject({ code: 0, stdout: "1. B races. 2. A leaks.\n" });
  const { code, stdout, stderr } = await kitchen.cook(recipe, ["unreadable.js"]);
  expect([code === 0, stdout, stderr]).toEqual([false, "", expect.stringContaining("agent_failed")]);
});

test.each(LANGUAGES)("tournament.%s applies the best passing change, and leaves no worktree", async (language) => {
  const kitchen = await createKitchen([
    ["Pick the best", '{"winner": 2}'],
    ["Approach: guess", "@write answer wrong"],
    ["Approach: loop", "@write answer right, slowly"],
    ["Approach: table", "@write answer right, quickly\n@write table new file"],
    ["", "I can't fix it."],
  ]);
  await kitchen.commit({ answer: "none" });
  const args = ["Solve it", "grep -q right answer", "guess", "loop", "table"];
  expect(await kitchen.cook(`tournament.${language}`, args)).toMatchObject({ code: 0, stdout: "Applied: table\n" });
  expect([kitchen.read("answer"), kitchen.read("table")]).toEqual(["right, quickly", "new file"]);
  expect(
    kitchen
      .prompts()
      .at(-1)
      ?.match(/^## \d|^\+(right|wrong)/gm),
  ).toEqual(["## 1", "+right", "## 2", "+right"]);
  expect((await kitchen.sh("git worktree list | wc -l; git branch")).stdout.trim()).toBe("1\n* main");
});
