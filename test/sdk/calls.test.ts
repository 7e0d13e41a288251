import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { assertPublished } from "../support/published.js";
import { createWorld } from "../support/world.js";
import { runProgram, startProgram } from "./program.js";

test("every verb that needs no terminal is a method, and no other", async () => {
  const methods = await runProgram(await createWorld(), ({ orcr }) => {
    const below = (holder: object, words: string[]): string[] =>
      Object.entries(holder).flatMap(([word, member]) => [
        ...(typeof member === "function" ? [[...words, word].join(" ")] : []),
        ...below(member, [...words, word]),
      ]);
    return below(orcr, []);
  });
  const verbs = JSON.parse(readFileSync("contract/commands.json", "utf8")).verbs.map(({ name }) => name);
  expect([...methods, "agent attach", "completion", "mcp"].sort()).toEqual([...verbs, "scope"].sort());
});

test("a result is what the CLI gives, and counts as received", async () => {
  const world = await createWorld();
  const turn = await runProgram(world, ({ orcr }) => orcr.agent.ask({ agent: "mock", name: "w", prompt: "-" }));
  assertPublished("turn", turn);
  expect(turn.text).toBe("-");
  expect((await world.ok("agent wait w --new")).turns).toEqual([]);
  expect((await world.ok("agent wait w")).turns).toEqual([turn]);
});

test("a handle drives its own agent, also after the path has gone to another", async () => {
  const world = await createWorld();
  const seen = await runProgram(world, async ({ orcr, fs }) => {
    const agent = await orcr.agent.run({ name: "w", prompt: '@ask Which?\n@sh echo hi > "$ORCR_AGENT_DATA_DIR/note"' });
    const blocked = await agent.wait();
    const answered = await blocked.agent.answer("This");
    const note = fs.readFileSync(`${agent.dataDir}/note`, "utf8");
    const { disposition } = await agent.send("@say mailed");
    const mailed = await agent.wait();
    const forked = await agent.fork({ name: "copy", prompt: "@say forked" });
    await agent.kill();
    await orcr.agent.run({ name: "w", prompt: "another" });
    const { agents } = await orcr.agent.ls({ pattern: "w" });
    const [old, next] = [await agent.inspect(), await agents[0].wait()];
    return [
      blocked.blocked?.kind,
      answered.text,
      note,
      disposition,
      mailed.text,
      forked.text,
      old.agent.status,
      next.text,
    ];
  });
  expect(seen).toEqual([
    "question",
    expect.stringContaining("This"),
    "hi\n",
    "started_turn",
    expect.stringContaining("mailed"),
    "forked",
    "ended",
    "another",
  ]);
});

test("a failure is one class of error, with the envelope's code and any partial result", async () => {
  const [failed, missing, typo, bare, notSignal] = await runProgram(await createWorld(), async ({ orcr, failure }) => [
    await failure(orcr.agent.ask({ name: "w", prompt: "@fail no luck" })),
    await failure(orcr.agent.kill({ target: "nobody" })),
    await failure(orcr.agent.ask({ promt: "hi" } as never)),
    await failure(orcr.agent.ask("hi" as never)),
    await failure(orcr.agent.ls({ signal: new AbortController() } as never)),
  ]);
  expect(failed).toMatchObject({ ours: true, code: "agent_failed", exitCode: 3, kind: "turn" });
  expect(failed.result).toMatchObject({ status: "failed", agent: { path: "w" } });
  expect(missing).toMatchObject({ ours: true, code: "not_found", kind: "error", result: null });
  expect(typo).toMatchObject({ ours: true, code: "usage", hint: expect.stringContaining("prompt") });
  expect(bare).toMatchObject({ ours: true, code: "usage", hint: "Call it as orcr.agent.ask({ prompt })." });
  expect(notSignal).toMatchObject({ ours: true, code: "invalid_input" });
});

test("an abort interrupts the turn that the call started, and only ends any other wait", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const program = startProgram(
    world,
    async ({ orcr, failure }, prompt) => {
      const controller = new AbortController();
      process.once("SIGINT", () => controller.abort("enough"));
      const { signal } = controller;
      const other = await orcr.agent.run({ name: "other", prompt: "@sleep 1h" });
      const calls = [other.wait({ signal }), orcr.agent.ask({ name: "own", prompt, signal })];
      return [
        ...(await Promise.all(calls.map(failure))),
        await failure(orcr.agent.run({ name: "late", prompt, signal })),
      ];
    },
    gate.prompt,
  );
  await gate.reached();
  program.child.kill("SIGINT");
  const aborted = { ours: true, code: "interrupted", cause: "enough" };
  expect(await program.returned()).toMatchObject([
    { ...aborted, kind: "turns" },
    { ...aborted, result: { status: "interrupted" } },
    { ...aborted, result: null },
  ]);
  await world.untilAgent("other", { status: "working" });
  await world.fails("not_found", "agent inspect late");
});

test("a stream yields the handle and the events, then has the result or throws", async () => {
  const seen = await runProgram(await createWorld(), async ({ orcr, failure }) => {
    const types = async (lines: AsyncIterable<{ kind: string; type?: string }>) => {
      const all = [];
      for await (const line of lines) all.push(line.type ?? line.kind);
      return all;
    };
    const stream = orcr.agent.ask({ prompt: "@sh echo hi", stream: true });
    const streamed = await types(stream);
    const { text, agent } = await stream.result;
    const failed = await failure(types(orcr.agent.ask({ prompt: "@fail no", stream: true })));
    return { streamed, text, replayed: await types(agent.events()), failed: failed.code };
  });
  expect(seen).toMatchObject({ text: expect.stringContaining("hi"), failed: "agent_failed" });
  expect(seen.streamed).toEqual(["handle", ...seen.replayed]);
  expect(seen.replayed).toEqual(expect.arrayContaining(["turn", "tool_call", "tool_result", "outcome"]));
});

test("leaving the loop ends a follow, and lets a turn go on", async () => {
  const seen = await runProgram(await createWorld(), async ({ orcr }) => {
    const events = orcr.events({ pattern: "team/*", follow: true });
    const asked = orcr.agent.ask({ path: "team/w", prompt: "done", stream: true });
    for await (const _ of asked) break;
    for await (const event of events) if (event.type === "outcome") return [event.path, (await asked.result).status];
  });
  expect(seen).toEqual(["team/w", "completed"]);
});

test("it runs a workflow, follows its output, and throws with the run if that fails", async () => {
  const seen = await runProgram(await createWorld(), async ({ orcr, failure }) => {
    const { run } = await orcr.workflow.run({ name: "good", command: ["echo", "hi"], wait: 0 });
    const lines = [];
    for await (const { text } of orcr.workflow.logs({ run: run.id, follow: true })) lines.push(text);
    return { lines, failed: await failure(orcr.workflow.run({ name: "bad", command: "false" })) };
  });
  expect(seen.lines).toContain("hi");
  expect(seen.failed).toMatchObject({ code: "run_failed", kind: "run", result: { run: { exit_code: 1 } } });
});

test("a hundred calls wait in one process, and hold their locks against other processes", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name worker", gate.prompt);
  await world.ok("agent run --name caller", "@sleep 1h");
  const program = startProgram(
    world,
    async ({ orcr }) => {
      const { signal } = new AbortController();
      const calls = Array.from({ length: 100 }, () => orcr.agent.wait({ target: "worker", signal }));
      return (await Promise.all(calls)).map(({ turns }) => turns[0].status);
    },
    undefined,
    await world.as("caller"),
  );
  const locks = () => readdirSync(`${world.orcrHome}/locks`).length;
  // Each of the two runners has one too.
  await expect.poll(locks).toBe(102);
  // This sweep would remove every wait whose lock was free.
  await world.ok("tick");
  expect(locks()).toBe(102);
  const callers = world.processes().filter(({ role, agent }) => !role && !agent);
  expect(callers.map(({ pid }) => pid)).toEqual([program.child.pid]);
  gate.open();
  expect(await program.returned()).toEqual(Array(100).fill("completed"));
});

test("it leaves the program's signals, fs and lifetime alone", async () => {
  const world = await createWorld({ programs: ["claude"] });
  const seen = await runProgram(world, async ({ orcr, fs }) => {
    const { close } = fs;
    const listened: unknown[] = [];
    process.on("newListener", (name) => listened.push(name));
    await orcr.agent.run({ agent: "mock", name: "w", prompt: "@sleep 1h" });
    // These two start programs and take file locks, through packages that would trap signals.
    const { providers } = await orcr.providers();
    await orcr.config.set({ key: "max_live", value: "3" });
    const signals = listened.filter((name) => String(name).startsWith("SIG"));
    return { signals, patched: fs.close !== close, probed: providers.some(({ version }) => version) };
  });
  expect(seen).toEqual({ signals: [], patched: false, probed: true });
  await world.untilAgent("w", { status: "working" });
});

test("a client has its own home, directory and warnings, and sees a home that was replaced", async () => {
  const world = await createWorld();
  const [home, cwd] = [`${world.home}/other`, world.mkdir("sub")];
  const seen = await runProgram(
    world,
    async ({ createOrcr, orcr, fs }, { home, cwd }) => {
      const warnings: string[] = [];
      const other = createOrcr({
        env: { ORCR_HOME: home, ORCR_ID: "x" },
        cwd,
        onWarning: (text) => warnings.push(text),
      });
      const { agent } = await other.agent.ask({ prompt: "hi" });
      const counts = [
        (await orcr.agent.ls({ all: true })).agents.length,
        (await other.agent.ls({ all: true })).agents.length,
      ];
      fs.renameSync(home, `${home}.old`);
      return { cwd: agent.cwd, warned: warnings[0], counts, after: (await other.agent.ls({ all: true })).agents };
    },
    { home, cwd },
  );
  expect(seen).toEqual({ cwd, warned: expect.stringContaining("ORCR_ID"), counts: [0, 1], after: [] });
});

test("by default a warning is a process warning, once", async () => {
  const program = startProgram(
    await createWorld(),
    ({ orcr }) => Promise.all([orcr.agent.ls(), orcr.agent.ls()]),
    undefined,
    { env: { ORCR_ID: "unknown" } },
  );
  expect((await program.done).stderr.match(/OrcrWarning: ORCR_ID/g)).toHaveLength(1);
});
