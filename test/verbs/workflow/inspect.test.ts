import { expect, test } from "vitest";
import { createRunWorld } from "../../support/runs.js";

test("it shows each kind of step, and the checklist's progress", async () => {
  const world = await createRunWorld();
  world.save(
    "w",
    `exec >/dev/null
    item=$(orcr work add Decide | jq .result.item.id)
    orcr work add Build
    orcr agent ask --name a --work-item $item --gc never "@ask Which?"
    orcr agent answer a this
    orcr agent fork a --name b
    orcr agent send main --key report done
    orcr workflow run inner -- true`,
  );
  await world.ok("workflow run w");
  await world.golden("workflow/inspect.json", (await world.orcr("workflow inspect w")).envelope);
});

test("a run is named by its path, its id, its id's start, or as its workflow's newest", async () => {
  const world = await createRunWorld();
  const { run } = await world.ok("workflow run audit -- true");
  const newer = (await world.ok("workflow run audit -- true")).run;
  for (const target of [run.path, run.ref, run.id, run.id.slice(0, 8)])
    expect((await world.inspect(target)).run).toEqual(run);
  expect((await world.inspect("audit")).run).toEqual(newer);
  expect((await world.fails("not_found", "workflow inspect audti")).error.hint).toContain("Did you mean /audit?");
});
