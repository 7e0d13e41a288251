import { expect, test } from "vitest";
import { createKitchen, LANGUAGES } from "./setup.js";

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
