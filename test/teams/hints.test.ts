import { expect, test } from "vitest";
import { createRunWorld } from "../support/runs.js";
import { createWorld, type World } from "../support/world.js";

/** Runs the hint's last part in a shell, after `before`, with a budget that is enough. */
async function follow(world: World, { hint }: { hint: string }, before = "") {
  const words = /: ((orcr|--key) .*)/.exec(hint)[1].replace(/ N\b/, " 10").replace("PROMPT", "@recall");
  const { error, result } = JSON.parse((await world.sh(`${before} ${words}`)).stdout);
  expect(error).toBeNull();
  return result;
}

const FANOUT = `orcr fanout --concurrency 1 --items '[0.4, 0.7, 0.2]' '@cost {item}'`;

test.each(["", `--key "night's run: 1"`])("a fan-out %s goes on without redoing what is done", async (key) => {
  const world = await createWorld();
  const { error } = JSON.parse((await world.sh(`${FANOUT} --max-budget-usd 1 ${key}`)).stdout);
  const { items, totals } = await follow(world, error, FANOUT);
  expect(totals.completed).toBe(3);
  expect(items.map(({ turn }) => turn.replayed)).toEqual([true, false, false]);
});

test("so does one that a usage limit has stopped, on another provider", async () => {
  const world = await createWorld({ config: { max_live: 1, providers: { spare: { extends: "mock" } } } });
  const gate = world.gate();
  await world.ok("agent run", `${gate.prompt}\n@block limit 1h`);
  const fanout = `orcr fanout --path t --items '["a", "b"]' {item}`;
  const first = world.sh(fanout);
  await world.untilAgent("t/1", { status: "queued" });
  gate.open();
  const { error } = JSON.parse((await first).stdout);
  expect(error.code).toBe("rate_limited");
  expect((await follow(world, error, `${fanout} --fallback spare`)).totals.completed).toBe(2);
});

test("so does a verification", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const verify = `orcr verify '@cost 0.6\n@say {"verdict": "upheld", "evidence": "seen"}'`;
  const { error, result } = JSON.parse((await world.sh(`${verify} --max-budget-usd 1`)).stdout);
  expect(await follow(world, error, verify)).toMatchObject({ verdict: "upheld", path: result.path });
});

test("an agent goes on in a fork, and so does the one whose budget its child has spent", async () => {
  const world = await createWorld();
  const { error } = await world.fails("limit_exceeded", "agent ask --name own --max-budget-usd 1", "plum\n@cost 1");
  expect((await follow(world, error)).text).toContain("plum");

  await world.ok("agent ask --name lead --gc never --max-budget-usd 1 pear");
  const child = await world.fails("limit_exceeded", "agent ask --max-budget-usd 5", "@cost 1", await world.as("lead"));
  expect((await follow(world, child.error)).text).toContain("pear");
});

test("a run goes on with a higher budget, or with a higher one for its step", async () => {
  const world = await createRunWorld();
  world.save("whole", FANOUT);
  const { error, result } = await world.fails("run_failed", "workflow run whole --max-budget-usd 1");
  expect(JSON.parse(result.stdout).error.hint).toBe(error.hint);
  expect((await follow(world, error)).run).toMatchObject({ status: "completed", agent_count: 3 });

  for (const [step, agent_count] of [
    [FANOUT, 3],
    ["orcr agent ask '@cost 1'", 1],
  ] as const) {
    world.save("step", `${step} --max-budget-usd 1`);
    const { stdout } = (await world.fails("run_failed", "workflow run step")).result;
    world.save("step", `${step} --max-budget-usd 10`);
    expect((await follow(world, JSON.parse(stdout).error)).run).toMatchObject({ status: "completed", agent_count });
  }
});

test("each hint on the way from a failed check or a question leads on", async () => {
  const world = await createWorld();
  const { error } = await world.fails("output_invalid", "agent ask --name a --retries 0 --check false hi");
  expect(error.hint).toContain("the same --check: orcr agent resume /a --recover PROMPT");
  expect((await world.orcr("agent resume a --recover again")).warnings).toEqual([
    expect.stringContaining("did not pass its --check, and this one has none"),
  ]);
  expect((await world.orcr("agent resume a", "@ask Which?")).warnings).toEqual([]);
  expect((await world.fails("invalid_state", "agent undo a")).error.hint).toContain("`orcr agent answer /a ANSWER`");
});

test("an interrupted fan-out names the key that finishes it", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const words = ["fanout --items", JSON.stringify([gate.prompt]), "{item}"] as const;
  const running = world.start(...words);
  await gate.reached();
  running.child.kill("SIGINT");
  const { error, result } = await running.outcome();
  gate.open();
  const { items } = await world.ok(...words, "--key", /--key '?([\w-]+)/.exec(error.hint)[1]);
  expect(items[0].turn).toMatchObject({ turn_number: 2, agent: { id: result.items[0].turn.agent.id } });
});

test("a wait that runs out names all that it waited for, and a lead's answer tells of its open children", async () => {
  const world = await createWorld();
  const [items, gate] = [JSON.stringify(["a", "b"]), world.gate()];
  const hint = "To wait on: orcr agent wait '/f/*'";
  expect((await world.fails("timeout", "fanout --path f --wait 1ms --items", items, gate.prompt)).error.hint).toBe(
    hint,
  );
  expect((await world.fails("timeout", "agent wait /f/* --wait 1ms")).error.hint).toBe(hint);

  world.write("child", `${gate.prompt}\n@ask Which?`);
  const lead = await world.orcr(
    "agent ask --name lead",
    "@sh orcr agent run --name child --prompt-file child >/dev/null",
  );
  expect(lead.warnings).toEqual([expect.stringMatching(/child is still running\. .* orcr agent wait \/lead --tree$/)]);
  gate.open();
  expect((await world.orcr("agent wait lead --tree")).warnings).toEqual([
    expect.stringContaining("child is still blocked. Reply with: orcr agent answer /child ANSWER"),
  ]);
});
