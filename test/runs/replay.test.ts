import { expect, test } from "vitest";
import { createRunWorld, killEverything, type RunWorld } from "../support/runs.js";

/** Runs the script, then resumes it, which must print the same and start no turn. */
async function expectSameOnReplay(world: RunWorld, script: string) {
  world.save("w", `${script}\ntest -e mended`);
  const first = await world.fails("run_failed", "workflow run w");
  expect(first.result.run.exit_code).toBe(1);
  world.write("mended", "");
  const again = await world.ok("workflow resume w");
  expect(again.stdout).toBe(first.result.stdout);
  expect(again.steps).toEqual(first.result.steps);
  expect(again.run.usage).toEqual(first.result.run.usage);
  return again.stdout;
}

test("equal requests are steps of their own, and {rand} is no part of a request", async () => {
  const script = `for i in 1 2 3; do
    orcr agent ask --path 'try_{rand}/a' '@sh echo x >> count; wc -l < count' | jq -r '.result.text, .result.agent.path'
  done`;
  expect(await expectSameOnReplay(await createRunWorld(), script)).toMatch(/^1\n.*\n2\n.*\n3\n.*\n$/);
});

test("steps that differ only in name, role or variables get their own results in any order", async () => {
  const script = `order=$([ -e mended ] && echo tac || echo cat)
  printf '%s\\n' '--name a' '--name b' '--persona strict' '--persona kind' '--env N=1' '--env N=2' | $order |
  while read -r flags; do echo "$flags $(orcr agent ask $flags same | jq -r .result.agent.id)"; done | sort`;
  await expectSameOnReplay(await createRunWorld(), script);
});

test("parallel steps replay, and only the one that was cut is taken again", async () => {
  const world = await createRunWorld();
  const gate = world.gate();
  world.save(
    "w",
    `for i in 1 2 3; do orcr agent ask "@sh echo x >> count" >/dev/null & done
    orcr agent ask '${gate.prompt}' >/dev/null &
    wait`,
  );
  await world.ok("workflow run w --detach");
  await gate.reached();
  await world.untilRun("w", { steps_completed: 3 });
  await killEverything(world);
  gate.open();
  expect((await world.ok("workflow resume w")).run).toMatchObject({
    step_count: 4,
    steps_completed: 4,
    agent_count: 4,
  });
  expect(world.read("count")).toBe("x\nx\nx\n");
});

test("a wait sees the turn that it saw the first time, and --new sees it as new", async () => {
  const script = `text() { jq -r '.result.turns[0].text // .result.text'; }
  orcr agent run --name a one >/dev/null
  orcr agent wait a --new | text
  orcr agent send a '@say two' >/dev/null
  orcr agent wait a | text | tail -1
  orcr agent resume a three | text`;
  expect(await expectSameOnReplay(await createRunWorld(), script)).toBe("one\ntwo\nthree\n");
});

test("a path or a pattern means the agents that it meant then, and logs gives the answer that it gave", async () => {
  const script = `texts() { orcr agent wait "$1" | jq -c '[.result.turns[].text]'; }
  for n in 1 2; do
    orcr agent run --gc immediate --name a "a$n" >/dev/null; texts a
    orcr agent run --path "w/$n" "w$n" >/dev/null; texts 'w/*'
  done
  orcr agent logs w/1 --last-response | jq -r .result.text
  orcr agent resume w/1 later >/dev/null`;
  expect(await expectSameOnReplay(await createRunWorld(), script)).toBe('["a1"]\n["w1"]\n["a2"]\n["w1","w2"]\nw1\n');
});

test("a changed step takes the path of its old agent, and a later step still finds its own", async () => {
  const world = await createRunWorld();
  const step = (prompt: string) => `orcr agent run --name a ${prompt} >/dev/null
    orcr agent wait a | jq -r '.result.turns[0].text'`;
  const script = (first: string, last: string) => [step(first), "orcr agent kill a >/dev/null", step("two"), last];
  world.save("w", script("one", "false").join("\n"));
  await world.fails("run_failed", "workflow run w");
  world.save("w", script("better", "true").join("\n"));
  expect(await world.ok("workflow resume w")).toMatchObject({ stdout: "better\ntwo\n", run: { agent_count: 3 } });
});

test("a question is seen as a question again, until its answer is replayed", async () => {
  const script = `orcr agent ask --name a $'@ask First?\\n@ask Second?' | jq -r .result.blocked.message
  orcr agent answer a yes | jq -r .result.blocked.message
  orcr agent answer a yes | jq -r .result.status`;
  expect(await expectSameOnReplay(await createRunWorld(), script)).toBe("First?\nSecond?\ncompleted\n");
});

test("follow-ups go to the agent that had the path then", async () => {
  const script = `for word in red green; do
    orcr agent ask --name a $word >/dev/null
    orcr agent resume a @recall | jq -r .result.text
  done`;
  expect(await expectSameOnReplay(await createRunWorld(), script)).toBe("red\ngreen\n");
});

test("so do forks, although a later agent of that path works elsewhere", async () => {
  const script = `for word in red green; do
    mkdir -p $word
    orcr agent ask --name a --cwd $word $word >/dev/null
    orcr agent fork a --gc immediate @recall | jq -r .result.text
  done`;
  expect(await expectSameOnReplay(await createRunWorld(), script)).toBe("red\ngreen\n");
});

test("each turn of a fanout or a verify is a step, and equal teams get their own results in any order", async () => {
  const world = await createRunWorld();
  world.write("claim.txt", `@say ${JSON.stringify({ verdict: "upheld", evidence: "I looked." })}`);
  const script = `order=$([ -e mended ] && echo tac || echo cat)
  printf '%s\\n' '--path one' '--path two' '--key k' | $order | while read -r flags; do
    echo "$flags" $(echo same | orcr fanout $flags --items - {item} | jq -c '.result | [.path, .items[].turn.agent.id]')
  done | sort
  orcr verify --skeptics 2 --prompt-file claim.txt | jq -r '.result | .path, .skeptics[].turn.agent.id, .verdict'`;
  expect(await expectSameOnReplay(world, script)).toMatch(/upheld\n$/);
  expect((await world.inspect("w")).run).toMatchObject({ step_count: 5, agent_count: 5 });
});

test("a fanout that was cut redoes only what is unfinished, and its budget counts what was spent", async () => {
  const world = await createRunWorld();
  const gate = world.gate();
  const item = (name: string) => `@sh echo ${name} >> seen\n@cost 0.4`;
  world.write("items.json", JSON.stringify([item("a"), `${gate.prompt}\n${item("b")}`, item("c"), item("d")]));
  world.save("w", "orcr fanout --items items.json --concurrency 1 --max-budget-usd 1 {item}");
  await world.ok("workflow run w --detach");
  await gate.reached();
  await killEverything(world);
  gate.open();
  // Whatever verb finds the run dead, it starts none of the items that were waiting.
  expect((await world.ok("agent ls --status queued,starting,working")).agents).toEqual([]);
  const { result } = await world.fails("run_failed", "workflow resume w");
  expect(result.run).toMatchObject({ exit_code: 8, step_count: 4, steps_completed: 2, agent_count: 4 });
  expect(world.read("seen")).toBe("a\nb\nc\n");
});

test("a workflow within a workflow is a step, and is paused and resumed with it", async () => {
  const world = await createRunWorld();
  const gate = world.gate();
  world.save("inner", `orcr agent ask '@sh echo x >> count'; orcr agent ask '${gate.prompt}'`);
  const { run } = await world.ok("workflow run outer --detach -- orcr workflow run inner");
  await gate.reached();
  expect((await world.ok("workflow pause outer")).steps).toMatchObject([{ kind: "run", status: "paused" }]);
  gate.open();
  await world.ok("workflow resume outer");
  expect((await world.inspect(`${run.path}/inner`)).run).toMatchObject({
    executions: 2,
    agent_count: 2,
    parent_id: run.id,
  });
  expect(world.read("count")).toBe("x\n");
});
