import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

const SKILL = readFileSync("contract/skill/orcr/SKILL.md", "utf8");

test("it gives the skill, and needs no store", async () => {
  const world = await createWorld({ newHome: true });
  const { envelope } = await world.orcr("skill");
  expect(envelope.result.text).toBe(SKILL);
  await expectGolden(world, "skill.json", { ...envelope, result: { ...envelope.result, text: "<SKILL.md>" } });
  expect(world.exists(world.orcrHome)).toBe(false);
});

test("the skill is in the Agent Skills format, and fits a screen", () => {
  // Plain YAML scalars, within the specification's limits.
  const value = (most: number) => `(?!.*(: | #))[A-Z].{0,${most - 1}}`;
  expect(SKILL).toMatch(
    new RegExp(`^---\nname: orcr\ndescription: ${value(1024)}\ncompatibility: ${value(500)}\n---\n`),
  );
  expect(SKILL.split("\n").length).toBeLessThan(50);
});
