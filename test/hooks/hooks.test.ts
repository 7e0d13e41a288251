import { expect, test } from "vitest";
import { readProcessTable } from "../../src/os/processes/table.js";
import { kill } from "../support/machine.js";
import { assertPublished } from "../support/published.js";
import { withStore } from "../support/store.js";
import { createWorld, holding, type World } from "../support/world.js";

const SECRET = "sk-hook-0123456789abcdefghij";
const WITH_SECRET = { env: { DEPLOY_TOKEN: SECRET } };

function configure(world: World, scripts: Record<string, string | string[]>, more = {}) {
  const start = `given=$(env); export ORCR_ALLOW_MOCK_PROVIDER=1; here=$PWD; cd ${world.cwd}`;
  const hooks = Object.entries(scripts).map(([name, one]) => [
    name,
    Array.isArray(one) ? one : ["sh", "-c", `${start}\n${one}`],
  ]);
  world.write(`${world.orcrHome}/config.json`, JSON.stringify({ hooks: Object.fromEntries(hooks), ...more }));
}

const untilHooksEnd = (world: World) =>
  expect.poll(() => withStore(world, (store) => store.prepare("SELECT name FROM hooks").all())).toEqual([]);

function envelopesIn(world: World, file: string) {
  const envelopes = world
    .read(file)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const envelope of envelopes) assertPublished("envelope", envelope);
  return envelopes;
}

async function failures(world: World) {
  await untilHooksEnd(world);
  return (await world.ok("events")).events.filter(({ type }) => type === "hook_failed");
}

const survivors = (world: World) =>
  world
    .read("pids")
    .trim()
    .split(/\s+/)
    .flatMap((pid) => readProcessTable(Number(pid)));

test("a hook answers a question, and gets a verb's envelope and nothing of the caller's", async () => {
  const world = await createWorld();
  configure(world, {
    blocked: `cat >> blocked; echo "$given" > given; echo "$here" > here; orcr agent answer /a yes --wait 0`,
    turn_ended: "cat >> ended",
  });
  await world.ok("agent run --agent mock --path a", `@ask Use ${SECRET}?`, WITH_SECRET);
  await expect.poll(() => world.exists("ended")).toBe(true);
  expect(await failures(world)).toEqual([]);
  expect(envelopesIn(world, "blocked")).toMatchObject([
    { kind: "turn", result: { status: "blocked", blocked: { message: "Use [DEPLOY_TOKEN]?" } } },
  ]);
  const { result, warnings } = await world.orcr("agent wait a");
  expect(envelopesIn(world, "ended")).toEqual([
    { v: 1, kind: "turn", ok: true, result: result.turns[0], error: null, warnings },
  ]);
  const given = Object.fromEntries(
    world
      .read("given")
      .trim()
      .split("\n")
      .map((line) => line.split("=")),
  );
  const { PWD, SHLVL, _, __CF_USER_TEXT_ENCODING, ...own } = given;
  expect(own).toEqual({
    ...{ HOME: world.home, LANG: "C.UTF-8", ORCR_HOME: world.orcrHome },
    ...{
      ORCR_HOOK: "blocked",
      ORCR_HOOK_DEPTH: "1",
      ORCR_HOOK_QUESTION: expect.any(String),
      ORCR_LAUNCH: expect.any(String),
    },
    PATH: expect.stringMatching(`^${world.orcrHome}/bin:[^:]+:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin$`),
  });
  expect(world.read("here")).toBe("/\n");
});

test("a hook's answer leaves the agent its variables, and never goes to a later question than the hook's", async () => {
  const world = await createWorld();
  const late = `[ -e reached ] || { ${holding("reached", "open")}; }`;
  configure(world, { blocked: `${late}; orcr agent answer /a "re $(jq -r .result.blocked.message)" --wait 0` });
  const prompt = "@ask one\n@ask two\n@sh orcr agent ask --format text '@sh echo $WORD'";
  const env = { WORD: "kept" };
  await world.ok("agent ask --name a", prompt, { env });
  await world.ok("agent answer a mine", { env });
  world.write("open", "");
  expect((await failures(world)).map(({ data }) => data.stderr)).toEqual([expect.stringContaining("another question")]);
  expect((await world.ok("agent wait a")).turns[0].text).toBe("mine\nre two\nkept");
});

test("~ is the home of the root caller, whatever --env gave an agent or its parent", async () => {
  const world = await createWorld();
  world.write("../hook.sh", 'echo "$HOME" >> "$1"');
  configure(world, { turn_ended: ["sh", "~/hook.sh", "~/told"] });
  await world.ok(`agent ask --env HOME=${world.cwd}`, "@sh orcr agent ask hi");
  await untilHooksEnd(world);
  expect(world.read("../told")).toBe(`${world.home}\n`.repeat(2));
});

test("a run's hook gets what workflow run prints, and its failure is an event of the run", async () => {
  const world = await createWorld();
  configure(world, { run_ended: `cat >> ended; echo "no ${SECRET} here" >&2; exit 3` });
  const { envelope } = await world.orcr("workflow run w -- sh -c", `echo out ${SECRET}; exit 1`, WITH_SECRET);
  const [{ agent_id, data }, ...more] = await failures(world);
  expect(envelopesIn(world, "ended")).toEqual([envelope]);
  expect([agent_id, envelope.result.stdout, more]).toEqual([envelope.result.run.id, "out [DEPLOY_TOKEN]\n", []]);
  expect(data).toMatchObject({ hook: "run_ended", exit_code: 3, stderr: "no [DEPLOY_TOKEN] here\n" });
});

test("a hook that can't start, or is killed by a signal, is an event and changes no turn", async () => {
  const world = await createWorld();
  configure(world, { blocked: ["no-such-program"], turn_ended: "kill -TERM $$" });
  await world.ok("agent ask --agent mock --path a", "@ask Well?");
  expect(await world.ok("agent answer a yes")).toMatchObject({ status: "completed" });
  expect((await failures(world)).map(({ turn_number, data }) => [turn_number, data.message, data.exit_code])).toEqual([
    [1, "The hook blocked can't be run (ENOENT).", null],
    [1, "The hook turn_ended was killed by SIGTERM.", null],
  ]);
});

test("one that reads nothing, floods its output and has children is killed whole at its limit", async () => {
  const world = await createWorld();
  const script = `trap '' TERM; (env -i sleep 600 & echo $! >> pids); yes & echo $! $$ >> pids; yes flood >&2`;
  configure(world, { turn_ended: script }, { hook_timeout: "1s" });
  await world.ok("agent ask --agent mock --prompt-file", world.write("big", "word ".repeat(200_000)));
  const [{ data }] = await failures(world);
  expect([data.message, survivors(world)]).toEqual(["The hook turn_ended ran for over 1000 ms.", []]);
  expect(data.stderr).toMatch(/^[flod\n]{1900,2000}$/);
});

test("a hook holds up no turn, and if its worker dies the sweep ends it and runs it no more", async () => {
  const world = await createWorld();
  configure(world, { turn_ended: `echo $$ >> pids; ${holding("reached", "never")}` });
  await world.ok("agent ask --agent mock hi");
  await expect.poll(() => world.exists("reached")).toBe(true);
  const workers = () => world.processes().filter(({ role }) => role?.startsWith("hook:"));
  kill(workers()[0].pid);
  await expect.poll(workers).toEqual([]);
  await world.ok("agent ls");
  expect(await failures(world)).toMatchObject([{ data: { message: expect.stringContaining("was cut off") } }]);
  expect([world.read("pids").split("\n").length, survivors(world)]).toEqual([2, []]);
});

test("a hook may remove its own agent, and what it starts is one deeper and outlives it", async () => {
  const world = await createWorld();
  configure(world, {
    turn_ended: `sleep 600 & echo $! >> pids; echo $ORCR_HOOK_DEPTH >> depths; [ $ORCR_HOOK_DEPTH = 1 ] || exit 0
      orcr agent rm /a && ls $ORCR_HOME/data > kept && orcr agent run --agent mock --path b hi`,
  });
  await world.ok("agent run --agent mock --gc immediate --path a hi");
  await expect.poll(() => world.exists("depths") && world.read("depths")).toBe("1\n2\n");
  expect([await failures(world), survivors(world), world.read("kept")]).toEqual([[], [], "a\n"]);
  await expect.poll(() => world.names(`${world.orcrHome}/data`)).toEqual(["b"]);
});

test("the hook of a turn under a mock script gets that script", async () => {
  const world = await createWorld();
  configure(world, { turn_ended: 'echo "$ORCR_MOCK_SCRIPT" > script' });
  const script = world.write("script.json", '[{"match": "", "reply": "fine"}]');
  await world.ok("agent ask --agent codex hi", { env: { ORCR_MOCK_SCRIPT: script } });
  await untilHooksEnd(world);
  expect(world.read("script")).toBe(`${script}\n`);
});

test("config takes a hook as a list, and only in the user's file", async () => {
  const world = await createWorld();
  await world.ok("config set hooks.blocked", '["~/bin/notify", ""]');
  expect((await world.ok("config ls")).settings.filter(({ key }) => key.startsWith("hook"))).toMatchObject([
    { key: "hook_timeout", value: 60_000, source: "default" },
    { key: "hooks.blocked", value: ["~/bin/notify", ""], source: "user" },
  ]);
  const text = await world.fails("invalid_input", "config set hooks.blocked", "notify-send orcr");
  expect(text.error.hint).toContain(`'["sh", "-c", "COMMAND"]'`);
  const project = await world.fails("invalid_input", "config set --project hooks.blocked", '["true"]');
  expect(project.error.message).toBe("hooks: a project's config can't set this.");
});
