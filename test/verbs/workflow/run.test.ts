import { expect, test } from "vitest";
import { createRunWorld } from "../../support/runs.js";

test("it runs a command as a run with its own identity and scope, and reports its steps", async () => {
  const world = await createRunWorld();
  const script = 'echo "$ORCR_PATH $ORCR_ID"; orcr agent ask --name reader "@say All good" | jq -r .result.text';
  const { envelope, result } = await world.orcr("workflow run audit -- sh -c", script);
  await world.golden("workflow/run.json", envelope);
  expect(result.run.path).toMatch(/^audit\/r[a-z0-9]{5}$/);
  expect(result.stdout).toBe(`${result.run.path} ${result.run.id}\nAll good\n`);
  expect(await world.agent(`${result.run.path}/reader`)).toMatchObject({ parent_id: result.run.id });
});

test("a command that fails is run_failed, with its exit code or its signal", async () => {
  const world = await createRunWorld();
  const { envelope } = await world.fails("run_failed", "workflow run audit -- sh -c", "echo half; exit 17");
  await world.golden("errors/run_failed.json", envelope);
  const { error } = await world.fails("run_failed", "workflow run audit -- sh -c", "kill -9 $$");
  expect(error.details).toMatchObject({ exit_code: null, signal: "SIGKILL" });
});

test("the command gets its words, cwd and environment as they are, no stdin, and a usable /dev/stderr", async () => {
  const world = await createRunWorld();
  world.mkdir("sub");
  const script = 'cat; printf "<%s>" "$@" "$PWD" "$TOKEN"; echo one >/dev/stderr; echo two >/dev/stderr';
  const words = ["", "a b", "$(x)", "--help", "--"];
  const { stdout, run } = await world.ok("workflow run w --cwd sub -- sh -c", script, "sh", ...words, {
    env: { TOKEN: "t0ken" },
  });
  expect(stdout).toBe([...words, `${world.cwd}/sub`, "t0ken"].map((word) => `<${word}>`).join(""));
  expect(world.read(run.log)).toMatch(/one\n.*two\n/s);
  expect(world.exists(`${world.orcrHome}/env/${run.id}`)).toBe(false);
});

test("a saved workflow is the project's, else the user's, in any language, with or without its mode bit", async () => {
  const world = await createRunWorld();
  world.write(".orcr/workflows/both.sh", 'echo project "$@"');
  world.write(`${world.orcrHome}/workflows/both.sh`, "echo user");
  world.write(`${world.orcrHome}/workflows/Mine.mjs`, '\ufeffconsole.log("module")\r\n');
  world.write(`${world.orcrHome}/workflows/plain`, '#!/usr/bin/env node\r\nconsole.log("shebang")\r\n');
  world.mkdir("deep/down");
  expect((await world.ok("workflow run both --arg a --arg --b", { cwd: "deep/down" })).stdout).toBe("project a --b\n");
  expect((await world.ok("workflow run mine")).stdout).toBe("module\n");
  expect((await world.ok("workflow run plain")).stdout).toBe("shebang\n");
  expect((await world.fails("not_found", "workflow run plian")).error.hint).toBe("Did you mean plain?");
  world.write(".orcr/workflows/both.js", "");
  await world.fails("ambiguous", "workflow run both");
  world.write(".orcr/workflows/dos.sh", "echo a\r\necho b\r\n");
  expect((await world.fails("invalid_input", "workflow run dos")).error.message).toContain("Windows line endings");
});

test("a bad name or a missing program is refused, and makes no run", async () => {
  const world = await createRunWorld();
  for (const words of ["a/b -- true", "idle -- true", "w -- no-such-program", "w --cwd gone -- true"])
    await world.fails("invalid_input", `workflow run ${words}`);
  expect((await world.fails("invalid_input", "workflow run w --", "echo hi")).error.hint).toContain("sh -c");
  expect((await world.fails("usage", "workflow run w true")).error.hint).toContain("Put -- before the command");
  expect((await world.ok("workflow ls")).runs).toEqual([]);
});

test("its success ends what the command left behind, except the agents that are detached", async () => {
  const world = await createRunWorld();
  const [busy, free] = [world.gate("busy"), world.gate("free")];
  world.save(
    "w",
    `orcr agent ask --name idle --gc never hello
    orcr agent run --name busy '${busy.prompt}'
    orcr agent run --name free --detach '${free.prompt}'
    sleep 600 &
    setsid sleep 600 &`,
  );
  const { run } = await world.ok("workflow run w");
  expect(await world.agent(`${run.path}/idle`)).toMatchObject({ exit_reason: "completed" });
  expect(await world.agent(`${run.path}/busy`)).toMatchObject({ exit_reason: "killed" });
  expect(world.processes().filter(({ agent }) => agent && agent !== `${run.path}/free`)).toEqual([]);
  free.open();
  await world.ok(`agent wait ${run.path}/free`);
});

test.each(["SIGINT", "SIGTERM"] as const)("%s interrupts its agents and leaves the run resumable", async (signal) => {
  const world = await createRunWorld();
  const gate = world.gate();
  world.save("w", `orcr agent ask --name a '${gate.prompt}' || touch went-on`);
  const caller = world.start("workflow run w");
  await gate.reached();
  caller.child.kill(signal);
  const { error, result } = await caller.outcome();
  expect(error).toMatchObject({ code: "interrupted", hint: expect.stringContaining("workflow resume") });
  expect(result).toMatchObject({ run: { status: "paused" }, steps: [{ status: "interrupted" }] });
  expect(world.exists("went-on")).toBe(false);
  gate.open();
  expect((await world.ok("workflow resume w")).steps).toMatchObject([{ status: "completed", turn_number: 2 }]);
});

test("--timeout ends the run and its agents, also a command that ignores SIGTERM", async () => {
  const world = await createRunWorld();
  const { error, result } = await world.fails(
    "timeout",
    "workflow run w --timeout 500ms -- sh -c",
    "trap '' TERM; sleep 600",
  );
  expect(error.details).toEqual({ of: "run", timeout_ms: 500 });
  expect(result.run.status).toBe("timed_out");
  expect(world.processes().filter(({ agent }) => agent)).toEqual([]);
});

test("--max-agents counts descendants but no replay, and a resume may raise it", async () => {
  const world = await createRunWorld();
  world.save("w", 'orcr agent ask "@sh orcr agent ask inner"; orcr agent ask outer');
  const { result } = await world.fails("run_failed", "workflow run w --max-agents 2");
  expect(result.run).toMatchObject({ exit_code: 8, agent_count: 2 });
  expect(result.stdout).toContain('"limit":"max_agents"');
  expect((await world.ok("workflow resume w --max-agents 3")).run).toMatchObject({ agent_count: 3, step_count: 2 });
});

test("--max-budget-usd holds over all steps and executions, and a resume may raise it", async () => {
  const world = await createRunWorld();
  world.save("w", 'for step in 1 2 3; do orcr agent ask "@cost 0.4"; done');
  const { result } = await world.fails("run_failed", "workflow run w --max-budget-usd 1");
  expect(result.steps.map((step: { error: unknown }) => step.error)).toMatchObject([
    null,
    null,
    { code: "limit_exceeded" },
  ]);
  expect((await world.fails("run_failed", "workflow resume w")).result.run.usage.cost_usd).toBeCloseTo(1.2);
  expect((await world.ok("workflow resume w --max-budget-usd 2")).run.usage.cost_usd).toBeCloseTo(1.6);
});

test("--key resumes the run that failed, replays the one that completed, and starts one for racing callers", async () => {
  const world = await createRunWorld();
  world.save("w", 'orcr agent ask "@sh echo x >> count" >/dev/null; test -e mended; echo result');
  const { result } = await world.fails("run_failed", "workflow run w --key ci-7");
  world.write("mended", "");
  const retries = await Promise.all([1, 2, 3].map(() => world.ok("workflow run w --key ci-7")));
  for (const retry of retries)
    expect(retry).toMatchObject({ run: { id: result.run.id, executions: 2 }, stdout: "result\n" });
  expect(retries.filter((retry) => retry.replayed)).toHaveLength(2);
  expect(world.read("count")).toBe("x\n");
  await world.fails("key_conflict", "workflow run w --key ci-7 --arg other");
});

test("stdout that is too large for an envelope is null, and the log keeps a bounded end of it", async () => {
  const world = await createRunWorld();
  const { stdout, run } = await world.ok(
    "workflow run w -- sh -c",
    "head -c 70000000 /dev/zero | tr '\\0' x; echo END",
  );
  expect(stdout).toBeNull();
  expect(await world.ok("workflow logs w")).toMatchObject({ truncated: true, text: expect.stringContaining("xEND\n") });
  expect(Number((await world.sh(`cat ${run.log}* | wc -c`)).stdout)).toBeLessThanOrEqual(64 * 2 ** 20);
});
