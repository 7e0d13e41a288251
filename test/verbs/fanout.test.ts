import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld, readOutcome, type World } from "../support/world.js";

const list = (...items: unknown[]) => ({ input: JSON.stringify(items) });
const turnsOf = (result) => result.items.map(({ turn }) => turn);
const statusesOf = (result) => turnsOf(result).map(({ status }) => status);
const agentStatuses = async (world: World) =>
  (await world.ok("agent ls --all")).agents.toReversed().map(({ status }) => status);

test("it starts an agent for each line, and reports them in input order", async () => {
  const world = await createWorld();
  world.write("files.txt", "a.ts\nb.ts\n");
  // One at a time, or whether their changes are shared would depend on the machine.
  const words = "fanout --path review --items files.txt --concurrency 1 -p";
  const { envelope } = await world.orcr(words, "Review {item} as {index}");
  await expectGolden(world, "fanout.json", envelope);
});

test("order is the input's when a later item finishes first, and fields and flags reach each agent", async () => {
  const world = await createWorld();
  const first = "@sh until orcr agent ls --all --status ended | grep -q /1; do sleep 0.05; done; echo $SHARED";
  const items = [{ do: { what: first } }, { do: { what: "@say {index} {item}" } }];
  const result = await world.ok("fanout --items - --env SHARED=yes --model m -p {item.do.what}", list(...items));
  expect(result.items).toMatchObject([
    { index: 0, item: items[0], turn: { text: "yes", agent: { path: `${result.path}/0`, model: "m" } } },
    { index: 1, item: items[1], turn: { text: "{index} {item}", agent: { path: `${result.path}/1` } } },
  ]);
  expect(result.path).toMatch(/^fanout_\w{5}$/);
});

test("one failure loses none of the rest, and a question is a failure too", async () => {
  const world = await createWorld();
  const { result, error } = await world.fails(
    "blocked",
    "fanout --items - {item}",
    list("@ask Why?", "@fail no", "fine"),
  );
  expect(statusesOf(result)).toEqual(["blocked", "failed", "completed"]);
  expect(result.totals).toEqual({ total: 3, completed: 1, failed: 1, blocked: 1, stopped: 0, unfinished: 0 });
  expect(error.message).toMatch(/^1 of 3 completed, 1 failed, 1 blocked\. /);
});

test("--fail-fast interrupts those that run, never starts the others, and reports the cause", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const failing = "@sh until [ -e gate.reached ]; do sleep 0.05; done\n@fail broken";
  const items = list(gate.prompt, failing, "@write late.txt x");
  const { result, error } = await world.fails(
    "agent_failed",
    "fanout --items - --fail-fast --concurrency 2 {item}",
    items,
  );
  expect(error.message).toContain(`At ${result.path}/1: `);
  expect(statusesOf(result)).toEqual(["interrupted", "failed", "interrupted"]);
  expect(result.items[2].turn).toMatchObject({ delivery: "not_sent", agent: { status: "ended" } });
});

test("after kill -9 the items go on at the same concurrency, and a waiting one has no process", async () => {
  const world = await createWorld();
  const [one, two] = [world.gate("one"), world.gate("two")];
  world.write("items.json", JSON.stringify([one.prompt, two.prompt, "last"]));
  const command = "fanout --path job --items items.json --concurrency 1 --key k {item}";
  const caller = world.start(command);
  await one.reached();
  caller.child.kill("SIGKILL");
  expect(await agentStatuses(world)).toEqual(["working", "queued", "queued"]);
  expect(world.processes().filter(({ role }) => role?.startsWith("runner"))).toHaveLength(1);
  expect(await world.ok("agent ask", "others are not held up")).toMatchObject({ status: "completed" });
  one.open();
  await two.reached();
  expect(await world.agent("job/2")).toMatchObject({ status: "queued" });
  two.open();
  expect(await world.ok(command)).toMatchObject({ replayed: true, totals: { completed: 3 } });
});

test("a signal calls off every item, and the key then redoes only those", async () => {
  const world = await createWorld();
  const gate = world.gate();
  world.write("items.json", JSON.stringify(["@sh echo x >> count", gate.prompt, "last"]));
  const command = "fanout --items items.json --concurrency 1 --key k {item}";
  const caller = world.start(command);
  await gate.reached();
  caller.child.kill("SIGTERM");
  const cut = await caller.outcome();
  expect(cut.code).toBe(143);
  expect(statusesOf(cut.result)).toEqual(["completed", "interrupted", "interrupted"]);

  gate.open();
  const redone = await world.ok(command);
  expect(redone).toMatchObject({ path: cut.result.path, replayed: false });
  expect(turnsOf(redone)).toMatchObject([{ replayed: true }, { continuity: "verified" }, { text: "last" }]);
  expect(turnsOf(redone).map(({ agent }) => agent.id)).toEqual(turnsOf(cut.result).map(({ agent }) => agent.id));
  expect(world.read("count")).toBe("x\n");
});

test("racing callers with one key start each item once, and another list is a conflict", async () => {
  const world = await createWorld();
  const call = (...items: string[]) =>
    world.orcr("fanout --items - --key k", "@sh echo {item} >> seen", list(...items));
  const outcomes = await Promise.all([call("a", "b"), call("a", "b"), call("a", "b")]);
  expect(outcomes.map(({ result }) => result.replayed).sort()).toEqual([false, true, true]);
  for (const items of [["a"], ["a", "c"], ["a", "b", "c"]])
    expect((await call(...items)).error.code).toBe("key_conflict");
  expect(world.read("seen").split("\n").sort()).toEqual(["", "a", "b"]);
});

test("the budget is a total, which also covers what a key redoes", async () => {
  const world = await createWorld();
  const items = list("@cost 0.4", "@cost 0.4", "@cost 0.4", "@cost 0.4");
  const command = "fanout --items - --concurrency 1 --key k {item} --max-budget-usd";
  for (const _again of [false, true]) {
    const { result } = await world.fails("limit_exceeded", command, "1", items);
    expect(statusesOf(result)).toEqual(["completed", "completed", "failed", "failed"]);
    expect(result.items[3].turn).toMatchObject({
      delivery: "not_sent",
      error: { details: { limit: "max_budget_usd" } },
    });
  }
  expect((await world.ok(command, "3", items)).totals.completed).toBe(4);

  await expect.poll(world.processes).toEqual([]);
  await world.ok("prune --older-than 0");
  await world.ok(command, "1", list("@cost 0.4"));
});

test("a wait for a pattern leaves out what a longer list left at the path", async () => {
  const world = await createWorld();
  const fanOut = (key: string, ...items: string[]) =>
    world.orcr(`fanout --path job --items - --allow-empty --key ${key} {item}`, list(...items));
  const texts = async (target = "job/*") => (await world.ok("agent wait", target)).turns.map(({ text }) => text);
  await fanOut("long", "a", "b", "@fail c");
  await fanOut("short", "d");
  expect(await texts()).toEqual(["d"]);
  expect(await texts("job/1")).toEqual(["b"]);
  await world.ok("agent resume job/1 more");
  expect(await texts()).toEqual(["more", "d"]);
  await fanOut("empty");
  expect(await texts()).toEqual(["more"]);
  expect((await world.ok("agent rm job/*")).agents).toHaveLength(3);
});

test("a rerun takes the paths of members that were interrupted or blocked, but not of one still at work", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const asking = "@sh until [ -e gate.reached ]; do sleep 0.05; done\n@ask Why?";
  const command = "fanout --path job --items - --fail-fast {item}";
  const { result } = await world.fails("blocked", command, list(gate.prompt, asking));
  expect((await world.ok(command, list("a", "b"))).totals.completed).toBe(2);
  for (const { agent } of turnsOf(result)) expect(await world.agent(agent.id)).toMatchObject({ exit_reason: "reaped" });

  await world.ok(`${command} --wait 0`, list(gate.prompt));
  await world.fails("path_in_use", command, list("a"));
  await world.ok("agent interrupt job/0");
  await world.ok("agent resume job/0", "@ask And now?");
  await world.fails("path_in_use", command, list("a"));
});

test("--wait ends only the waiting, and its hint collects just these turns", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path job/2 earlier");
  const gate = world.gate();
  const items = list(gate.prompt, "b");
  const command = "fanout --path job --items - --concurrency 1 --key k {item} --wait";
  expect((await world.ok(command, "0", items)).totals.unfinished).toBe(2);
  const { error, result } = await world.fails("timeout", command, "1ms", items);
  expect([error.details.of, result.totals.unfinished]).toEqual(["wait", 2]);
  gate.open();
  const { turns } = readOutcome(await world.sh(error.hint.replace("To wait on:", ""))).result;
  expect(turns).toMatchObject([{ status: "completed" }, { text: "b" }]);
});

test("--stream gives every handle first, and each agent's events without gaps", async () => {
  const world = await createWorld();
  const { lines } = await world.orcr("fanout --path job --items - --concurrency 1 --stream {item}", list("a", "b"));
  expect(lines.slice(0, 2)).toMatchObject([
    { kind: "handle", path: "job/0" },
    { kind: "handle", path: "job/1" },
  ]);
  for (const path of ["job/0", "job/1"]) {
    const events = lines.filter((line) => line.kind === "event" && line.path === path);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, at) => at + 1));
    expect(events.map(({ type }) => type)).toContain("outcome");
  }
});

test("an agent fans out with one slot in all, and gets no notice of what the envelope told it", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const inner =
    "@sh printf 'a\\nb\\n' | orcr fanout --path sub --items - {item} | jq -c '[.result.items[].turn.agent.path]'";
  expect((await world.ok("agent ask --path team/lead", inner)).text).toBe('["team/sub/0","team/sub/1"]');
  expect(await world.agent("team/lead")).toMatchObject({ status: "ended", turn_count: 1 });
  expect(await world.agent("team/sub/1")).toMatchObject({ parent_path: "team/lead" });
});

test("if one item can't start, none does", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path job/1 --gc never hello");
  const { error } = await world.fails("path_in_use", "fanout --path job --items - {item}", list("a", "b"));
  expect(error.hint).toContain("orcr agent kill '/job/*'");
  await world.fails("invalid_input", "fanout --items - {item.name}", list({ name: "a" }, { nmae: "b" }));
  await world.fails("invalid_input", "fanout --path a/b/c/d/e/f/g/h --items - {item}", list("a"));
  expect((await world.ok("agent ls --all")).agents).toHaveLength(1);
});

test("a prompt that no pane can carry makes the whole team headless, unless a host was named", async () => {
  const world = await createWorld({ programs: ["herdr"] });
  const items = list("plain", "a bell \x07");
  const result = await world.ok("fanout --items - {item}", items);
  expect(turnsOf(result).map(({ agent }) => agent.host)).toEqual(["headless", "headless"]);
  await world.fails("unsupported", "fanout --items - --host tmux {item}", items);
});

test("no items is an error unless it is allowed, and stdin is read once", async () => {
  const world = await createWorld();
  const { error } = await world.fails("invalid_input", "fanout --items - {item}", { input: "\n \n" });
  expect(error.hint).toContain("--allow-empty");
  expect(await world.ok("fanout --items [] --allow-empty {item}")).toMatchObject({
    items: [],
    totals: { total: 0 },
  });
  await world.fails("usage", "fanout --items - -p -");
});

test("progress shows on a terminal", async () => {
  const world = await createWorld();
  const gate = world.gate();
  world.write("items.json", JSON.stringify(["quick", gate.prompt]));
  const onTerminal = "import pty, sys; pty.spawn(sys.argv[1:])";
  const { output, done } = world.run([
    "python3",
    "-c",
    onTerminal,
    "orcr",
    "fanout",
    "--items",
    "items.json",
    "{item}",
  ]);
  await expect.poll(() => output.stdout).toContain("1 of 2 completed");
  gate.open();
  await done;
});

test("it runs on a real CLI, with a schema for each item", async () => {
  const world = await createWorld({ programs: ["codex"] });
  const result = await world.ok(
    "fanout --items - -p",
    '@say {"n": {item}}',
    "--schema",
    '{"required": ["n"]}',
    list(1, 2),
  );
  expect(turnsOf(result)).toMatchObject([1, 2].map((n) => ({ output: { n }, agent: { provider: "codex" } })));
  expect(result.usage.output_tokens).toBe(20);
});
