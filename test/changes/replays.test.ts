import { expect, test } from "vitest";
import { createRunWorld, type RunWorld } from "../support/runs.js";
import { COMMIT } from "./scenes.js";

/** Runs a workflow that fails at its end. Each resume first runs some shell, pays for no step, and gives the steps' warnings. */
async function setUp(world: RunWorld, steps: string, { repeats = false } = {}) {
  await world.sh(`echo 0 | tee a b c > d; ${COMMIT}`);
  world.write("../w.sh", `set -euo pipefail\nstep() { orcr "$@" | jq -r '.warnings[]'; }\n${steps}\ntest -e ../mended`);
  const first = await world.fails("run_failed", "workflow run w -- bash ../w.sh");
  world.write("../mended", "");
  return async (shell: string) => {
    expect(await world.sh(shell)).toMatchObject({ code: 0 });
    const { run, stdout } = await world.ok("workflow resume w");
    if (!repeats) expect(run.usage).toEqual(first.result.run.usage);
    return stdout;
  };
}

const valuesIn = (world: RunWorld) => ["a", "b", "c", "d"].map((name) => world.read(name).trim()).join(" ");

test("a resume puts back the edits of its steps, but not over a later step's or the user's", async () => {
  const world = await createRunWorld();
  const resume = await setUp(
    world,
    `step agent ask --name one '@sh echo 1 | tee a b c > d'
     step agent send one '@sh echo 2 > b; echo 0 > c'; step agent wait one`,
  );
  expect([await resume(":"), valuesIn(world)]).toEqual(["", "1 2 0 1"]);
  const warnings = await resume("git checkout -q a b; echo mine > d");
  expect(valuesIn(world)).toBe("1 2 0 mine");
  expect(warnings.split("\n")).toEqual([
    expect.stringMatching(/turn 1 .* put back in: a, b\.$/),
    expect.stringMatching(/left as they are: d\.$/),
    expect.stringMatching(/turn 2 .* put back in: b\.$/),
    "",
  ]);
});

test("a resume puts back the edits of a nested run's fan-out, and none that an undo or a landing took away", async () => {
  const world = await createRunWorld();
  const resume = await setUp(
    world,
    `step workflow run inner -- orcr fanout --path f --items '["a","b"]' '@sh echo 1 > {item}'
     step agent ask --name regret '@sh echo 1 > c'; step agent undo regret >/dev/null
     step agent ask --name first '@sh echo 1 > d'; git -c user.name=a -c user.email=a@b commit -qm d d >/dev/null || :
     step agent ask --name back --worktree '@sh echo 0 > d' >/dev/null; step agent land back >/dev/null`,
  );
  expect(valuesIn(world)).toBe("1 1 0 0");
  expect(await resume("git checkout -q a b")).not.toMatch(/\b[cd]\.$/m);
  expect(valuesIn(world)).toBe("1 1 0 0");
});

test("a plain key writes nothing, and says how to restore changes that are gone", async () => {
  const world = await createRunWorld();
  await world.sh(`seq 9 > a; ${COMMIT}`);
  const ask = async () => (await world.orcr("agent ask --key k", "@sh sed -i s/1/one/ a; echo new > b")).warnings;
  await ask();
  await world.sh("sed -i s/9/mine/ a; echo more >> b");
  expect(await ask()).toEqual([expect.stringMatching(/may be gone .* changed since: b\.$/)]);
  await world.sh("git checkout -q a; rm b");
  const [warning] = await ask();
  expect([warning, world.exists("b")]).toEqual([expect.stringContaining("are gone from: a, b."), false]);
  await world.ok(warning.replace(/.*orcr /, ""));
  expect([await ask(), world.read("b")]).toEqual([[], "new\n"]);
});

test("a step's edits include those from before it failed or asked, but not those of a step that the run gave up", async () => {
  const world = await createRunWorld();
  await world.sh(`echo 0 | tee a b c > d; ${COMMIT}`);
  const check = "test -e ../mended";
  world.write(
    "../w.sh",
    `orcr agent ask --name asks '@sh echo 1 > c\n@ask Go on?'; orcr agent answer asks yes
     orcr agent resume asks '@sh echo 1 > d\n@fail no'; git checkout -q d; orcr agent resume asks --recover hi
     orcr agent ask --name cut --retries 0 --check '${check}' '@sh ${check} || echo 1 > a'`,
  );
  await world.fails("run_failed", "workflow run w -- bash ../w.sh");
  world.write("../mended", "");
  await world.ok("workflow resume w");
  await world.sh("git checkout -q .");
  await world.ok("workflow resume w");
  expect(valuesIn(world)).toBe("1 0 1 0");
});

test("a step's edit is put back also if another step, which failed, saw it being made", async () => {
  const world = await createRunWorld();
  const resume = await setUp(
    world,
    `orcr agent run --name one '@sh until [ -e ../second ]; do sleep 0.05; done; echo 1 > a' >/dev/null
     orcr agent ask --name two --retries 0 --check 'test -e ../mended' '@sh touch ../second; orcr agent wait one' >/dev/null`,
    { repeats: true },
  );
  await resume("git checkout -q a");
  expect(valuesIn(world)).toBe("1 0 0 0");
});
