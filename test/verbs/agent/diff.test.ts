import { expect, test } from "vitest";
import { COMMIT, listOf } from "../../changes/scenes.js";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it gives one turn or all, so far, without what the user changed between them", async () => {
  const world = await createWorld();
  await world.sh(`seq 9 > a; seq 20 30 > old; echo bye > gone; touch {0..500}; ${COMMIT}; git clone -q . ../copy`);
  await world.ok("agent ask --name a", "@sh sed -i s/1/one/ a; mv old new; rm gone; printf '\\0' > blob");
  await expectGolden(world, "agent/diff.json", (await world.orcr("agent diff a")).envelope);

  await world.sh("sed -i s/5/mine/ a; touch mine");
  const gate = world.gate("../gate");
  await world.ok("agent send a", `@sh sed -i s/9/nine/ a; rm blob\n${gate.prompt}`);
  await gate.reached();
  const live = await world.ok("agent diff a");
  expect([live.turns, listOf(live)]).toEqual([
    [1, 2],
    ["modified a", "deleted gone", "renamed new"],
  ]);
  await world.sh("git apply", { cwd: "../copy", input: live.patch });
  expect(world.read("../copy/a")).toBe("one\n2\n3\n4\n5\n6\n7\n8\nnine\n");
  gate.open();
  const { changes, agent } = (await world.ok("agent wait a")).turns[0];
  expect(await world.ok("agent diff a --turn 2 --stat")).toMatchObject({ turns: [2], changes, patch: null });
  expect(agent.lines_changed).toEqual({ additions: 2, deletions: 3 });
  await world.fails("not_found", "agent diff a --turn 3");

  await world.ok("agent resume a", "@sh sed -i s/mine/ours/ a");
  // So many files were not copied, but those that changed have been since.
  await world.sh("rm -rf .git");
  const { result, warnings } = await world.orcr("agent diff a");
  expect([result.patch, warnings]).toEqual([
    expect.stringContaining("-5\n+ours\n"),
    [expect.stringMatching(/between turns.*: a\.$/)],
  ]);
});

test("a patch keeps a secret and warns of it, also once the agent has ended, and a prompt gets only its name", async () => {
  const world = await createWorld();
  const secret = "hunter2-9f8e7d6c5b4a";
  await world.ok("agent ask --name a", "@sh echo $API_TOKEN > config", { env: { API_TOKEN: secret } });
  const { result, warnings } = await world.orcr("agent diff a");
  expect([result.agent.status, result.patch]).toEqual(["ended", expect.stringContaining(`+${secret}\n`)]);
  expect(warnings).toEqual([expect.stringContaining("holds a secret: API_TOKEN")]);
  expect(result.secrets).toEqual(["API_TOKEN"]);
  const review = await world.orcr("agent ask --with-changes a Review");
  expect([review.result.text, review.warnings]).toEqual([
    expect.stringContaining("+[API_TOKEN]\n"),
    [expect.stringContaining("holds a secret")],
  ]);
  expect((await world.sh(`grep -rls --exclude-dir=snapshots ${secret} ~/.orcr`)).stdout).toBe("");
});

test("--with-changes puts the patch in the prompt of each verb", async () => {
  const world = await createWorld();
  world.write("../text", "{item} {nothing} ``` $&\n");
  await world.ok("agent ask --name a", "@sh cp ../text code; printf '\\0' > blob");
  const { text } = await world.ok("agent ask --name r --permissions read_only --with-changes a Review");
  await expectGolden(world, "agent/with-changes.txt", `${text}\n`);
  const patch = text.replace("Review", "");
  expect((await world.ok("agent resume r --with-changes a Again")).text).toBe(`Again${patch}`);
  await world.ok("agent send r --with-changes a More");
  expect((await world.ok("agent wait r")).turns[0].text).toContain(`More${patch}`);
  const { items } = await world.ok("fanout --with-changes a --items", '["x"]', "Check {item}");
  expect(items[0].turn.text).toBe(`Check x${patch}`);
  const verdict = JSON.stringify({ verdict: "upheld", reason: "r" });
  await world.orcr("verify --skeptics 1 --path v --with-changes a", `Right\n@say ${verdict}`);
  expect(JSON.stringify(await world.ok("agent logs v/0"))).toContain("+{item} {nothing}");

  const empty = await world.orcr("agent ask --with-changes r Review");
  expect([empty.result.text, empty.warnings.length]).toEqual(["Review\n\n/r changed no file.", 1]);
  await world.fails("not_found", "agent ask --with-changes nobody Review");
});
