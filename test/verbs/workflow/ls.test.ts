import { expect, test } from "vitest";
import { createRunWorld } from "../../support/runs.js";

test("it lists runs newest first, by name, pattern, status and number", async () => {
  const world = await createRunWorld();
  await world.ok("workflow run build -- true");
  await world.orcr("workflow run build-docs -- false");
  await world.ok("workflow run test -- true");
  await world.golden("workflow/ls.json", (await world.orcr("workflow ls build")).envelope);
  const names = async (words: string) =>
    (await world.ok(`workflow ls ${words}`)).runs.map((run: { name: string }) => run.name);
  expect(await names("")).toEqual(["test", "build-docs", "build"]);
  expect(await names("build* --limit 1")).toEqual(["build-docs"]);
  expect(await names("--status failed,lost")).toEqual(["build-docs"]);
  expect(await names("nothing")).toEqual([]);
});
