import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

const FIRST = "-a mock --model first";
const LIMITED = "@on first @block limit 1h";

test("whoever waits, by path or by id, gets the answer of the one that took over", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const prompt = ["@on first @write early 1", `@on first ${gate.prompt}`, LIMITED, "@on second @write late 2"];
  const { agent } = await world.ok(`agent run --name a ${FIRST} --fallback mock:second`, prompt.join("\n"));
  await gate.reached();
  const waits = ["a", agent.id].map((target) => world.start("agent wait", target));
  gate.open();
  for (const wait of waits) {
    const [turn] = (await wait.outcome()).result.turns;
    expect(turn).toMatchObject({ status: "completed", agent: { id: agent.id, model: "second" } });
    expect(turn.files_changed).toEqual(expect.arrayContaining(["early", "late"]));
  }
});

test("the envelope, and the session that was given up, which can be read and forked", async () => {
  const world = await createWorld({ config: { profiles: { sturdy: { fallback: ["mock:second"] } } } });
  const { envelope, result } = await world.orcr(`agent ask --name a --profile sturdy ${FIRST}`, LIMITED);
  await expectGolden(world, "agent/ask-fallback.json", envelope);
  const [{ agent_id }] = result.fallbacks;
  expect(await world.agent(agent_id)).toMatchObject({ path: "a", model: "first", exit_reason: "failed" });
  expect((await world.ok("agent fork --fallback none", agent_id, "@recall")).text).toBe(LIMITED);
  await world.ok("agent rm a");
  await world.fails("not_found", "agent inspect", agent_id);
});

test("a fan-out that meets a limit sends no more items into it, shows as limited, and its key finishes it elsewhere", async () => {
  const world = await createWorld();
  world.write("items.txt", "a\nb\nc");
  const fanout = (more) =>
    world.orcr(`fanout --name t --key k --concurrency 1 --items items.txt ${FIRST} ${more}`, `${LIMITED}\n{item}`);
  const { error, result } = await fanout("");
  expect(error.code).toBe("rate_limited");
  expect(result.items.map(({ turn }) => turn.delivery)).toEqual(["confirmed", "not_sent", "not_sent"]);
  const { stdout } = await world.run(["orcr", "top", "--once"]).done;
  expect(stdout).toMatch(/^◇ 3 limited.*\n.*◇ limited .* usage limit until /s);
  expect(stdout).not.toContain("input");
  expect((await world.ok("agent ls --failed")).agents.map(({ error_code }) => error_code)).toEqual(
    Array(3).fill("rate_limited"),
  );

  const turns = (await fanout("--fallback mock:second")).result.items.map(({ turn }) => turn);
  expect(turns).toMatchObject(
    [..."abc"].map((item) => ({ status: "completed", agent: { task: `${LIMITED}\n${item}` } })),
  );
});

test("resume takes a fallback too, and an earlier answer can still be read", async () => {
  const world = await createWorld();
  await world.ok(`agent ask --name a ${FIRST} plum`);
  const turn = await world.fails("agent_failed", "agent resume a --fallback mock:second", `${LIMITED}\n@fail`);
  expect(turn.result.fallbacks).toHaveLength(1);
  expect((await world.ok("agent logs a --last-response")).messages).toMatchObject([{ text: "plum" }]);
});

test("one that could not take over is refused at the start, whoever named it", async () => {
  const providers = { plain: { acp: ["true"] } };
  const world = await createWorld({ config: { providers, fallback: ["plain"] } });
  for (const [code, flags, fallback] of [
    ["unsupported", "", "plain"],
    ["unsupported", "--permissions bypass --max-budget-usd 1", "plain"],
    ["integration_missing", "--fallback mock:second,codex", "codex"],
    ["invalid_input", "--fallback codx:gpt", "codx:gpt"],
  ]) {
    const { error } = await world.fails(code, `agent ask -a mock ${flags} hello`);
    expect(error).toMatchObject({ details: { fallback }, hint: expect.stringContaining("--fallback none") });
  }
  expect((await world.ok("agent ls --all")).agents).toEqual([]);
  await world.ok("agent ask -a mock --key k --fallback none hello");
  expect((await world.ok("agent ask -a mock --key k hello")).replayed).toBe(true);
});

test("a turn waits out a transient failure with no process but the alarm", async () => {
  const world = await createWorld({ config: { transient_backoff: "1h" } });
  await world.ok("agent run --name a", "@block outage");
  await world.untilAgent("a", { status: "queued", activity: { kind: "waiting_to_retry" } });
  await expect.poll(() => [...new Set(world.processes().map(({ role }) => role?.split(":")[0]))]).toEqual(["alarm"]);
});
