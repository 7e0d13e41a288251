import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";
import { type Program, runProgram } from "./program.js";

/** The paths that agents get in these nestings of scopes, all entered at once. */
const placements: Program<string[][]> = ({ orcr }, nestings) => {
  const enter = async ([first, ...rest]: string[]): Promise<string> => {
    await new Promise((resolve) => setImmediate(resolve));
    if (first !== undefined) return orcr.scope(first, () => enter(rest));
    return (await orcr.agent.run({ name: "w", prompt: "hi" })).path;
  };
  return Promise.all(nestings.map(enter));
};

/** Its one slot is taken, so that agents only queue. */
async function fullWorld() {
  const world = await createWorld({ config: { max_live: 1 } });
  await world.ok("agent run --path team/lead", "@sleep 1h");
  return world;
}

test("scopes nest, stay apart under Promise.all, and start again at a leading slash", async () => {
  const nestings = [["a"], ["a", "b/c"], ["a", "a"], ["b", "/c", "d"], ["b", "/"], ["x_{rand}"]];
  expect(await runProgram(await fullWorld(), placements, nestings)).toEqual([
    "a/w",
    "a/b/c/w",
    "a/a/w",
    "c/d/w",
    "w",
    expect.stringMatching(/^x_\w{5}\/w$/),
  ]);
});

test("a scope lies within the caller's own, and leaves the lineage alone", async () => {
  const world = await fullWorld();
  const paths = await runProgram(
    world,
    placements,
    [[], ["a"], ["/b"], ["a", "team/lead"]],
    await world.as("team/lead"),
  );
  expect(paths).toEqual(["team/w", "team/a/w", "b/w", "team/lead/w"]);
  expect(await world.agent("b/w")).toMatchObject({ parent_path: "team/lead" });
});

test("targets and keys are relative to the scope, and a path from a result or a handle is not", async () => {
  const seen = await runProgram(await fullWorld(), async ({ orcr, failure }) => {
    const start = () => orcr.agent.run({ name: "w", key: "k", prompt: "hi" });
    const [a, b] = [await orcr.scope("a", start), await orcr.scope("b", start)];
    return orcr.scope("b", async () => [
      b.replayed,
      (await start()).replayed,
      (await orcr.agent.ls({ pattern: "*" })).agents.map(({ path }) => path),
      (await orcr.agent.inspect({ target: b.path })).agent.path,
      (await a.inspect()).agent.path,
      (await failure(orcr.scope("No Good", () => orcr.agent.ls()))).code,
    ]);
  });
  expect(seen).toEqual([false, true, ["b/w"], "b/w", "a/w", "invalid_input"]);
});

test("loopNameFrom gives the first segment of a path or a ref", async () => {
  const names = await runProgram(await createWorld(), ({ loopNameFrom }) =>
    ["nightly", "nightly/r82c9s", "/nightly/r82c9s/triage/0"].map(loopNameFrom),
  );
  expect(names).toEqual(["nightly", "nightly", "nightly"]);
});
