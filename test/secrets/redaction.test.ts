import { expect, test } from "vitest";
import { LIMITS } from "../../src/contract/limits.js";
import { createRunWorld } from "../support/runs.js";
import { editStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";
import { filesWith } from "./leaks.js";

const [PAT, PASS, IN_URL] = ["pat-0f-the-user", "smtp-s3cret", "db-pässw0rd"];
const SECRETS = [PAT, PASS, IN_URL];
/** Only the caller that starts an agent has these. So what any other is shown was redacted without its help. */
const OWNER = { env: { GH_PAT: PAT, SMTP_PASS: PASS, DATABASE_URL: `pg://app:${IN_URL}@db/app`, DB_PASS: "postgres" } };
const ECHO = "echo $GH_PAT $SMTP_PASS $DATABASE_URL $DB_PASS";
const ECHOED = "[GH_PAT] [SMTP_PASS] pg://app:[DATABASE_URL]@db/app postgres";
const TOUCHED = [expect.stringMatching(/not word for word.*\[GH_PAT\]/)];

async function expectNoLeak(world: World, ...commands: string[]) {
  for (const command of commands) {
    const { stdout, stderr, result } = await world.orcr(command);
    expect(result, command).not.toBeNull();
    for (const secret of SECRETS) expect(stdout + stderr, command).not.toContain(secret);
  }
  await world.orcr("agent kill /**");
  await expect.poll(world.processes).toEqual([]);
  expect(filesWith(world, ...SECRETS)).toEqual([]);
}

test.each(["mock", "claude", "codex"])("on %s what a tool echoes is in no answer, log or file", async (provider) => {
  const world = await createWorld({ programs: provider === "mock" ? [] : [provider] });
  const start = `agent ask -a ${provider} --permissions bypass --name a --key k`;
  const { result, warnings } = await world.orcr(start, `@sh ${ECHO}`, OWNER);
  expect([result.text, warnings]).toEqual([expect.stringContaining(ECHOED), TOUCHED]);
  expect((await world.orcr(start, `@sh ${ECHO}`)).warnings).toEqual(TOUCHED);
  expect((await world.orcr("agent wait a")).warnings).toEqual(TOUCHED);
  for (const caller of [{}, { env: { SAME_TOKEN: PAT } }]) {
    const { result: last } = await world.orcr("agent logs a --last-response", caller);
    expect(last.text).toContain("[SMTP_PASS] pg://app:[DATABASE_URL]@db");
  }
  await world.ok("agent fork a --name b");
  await expectNoLeak(world, "agent logs a", "agent logs a --follow", "agent logs b", "events", "trace a");

  await world.ok("agent rm /**");
  expect(filesWith(world, "GH_PAT")).toEqual([]);
});

test("a prompt reaches the model whole, a check sees the real answer, and neither is kept", async () => {
  const world = await createWorld();
  const given = `--env GIVEN_TOKEN=${PASS} --schema {"type":"object"} --check`;
  const prompt = `@write seen ${PAT} [GH_PAT]\n@say {"${PAT}": "${PASS}"}`;
  const turn = await world.ok(`agent ask --name a ${given}`, `grep -q ${PASS}`, prompt, { env: { GH_PAT: PAT } });
  expect(world.read("seen")).toBe(`${PAT} [GH_PAT]`);
  expect(turn).toMatchObject({ output: { "[GH_PAT]": "[GIVEN_TOKEN]" }, retries: 0 });
  expect(turn.agent.task).toContain("@write seen [GH_PAT]");
  // The session still knows them, although this caller doesn't.
  expect((await world.ok("agent resume a @recall")).text).toContain('{"[GH_PAT]": "[GIVEN_TOKEN]"}');
  await expectNoLeak(world, "agent ls --all", "agent inspect a", "agent logs a");
});

test("a question shows no secret, and the option that is chosen reaches the provider as it was", async () => {
  const world = await createWorld();
  const prompt = `@ask Use ${PAT}? | with ${PASS} | without\n@sh echo $DATABASE_URL`;
  const { result, warnings } = await world.orcr("agent ask --name a", prompt, OWNER);
  const options = [{ label: "with [SMTP_PASS]" }, { label: "without" }];
  expect([result.blocked.questions, warnings]).toMatchObject([[{ text: "Use [GH_PAT]?", options }], TOUCHED]);
  expect(filesWith(world, ...SECRETS)).toEqual([`env/${result.agent.id}`]);
  // The provider keeps the variables that it started with, although this caller lacks them.
  const answered = await world.orcr("agent answer a", "with [SMTP_PASS]");
  expect(answered.result.text).toBe("with [SMTP_PASS]\npg://app:[DATABASE_URL]@db/app");
  expect(answered.warnings).toEqual([expect.stringContaining("[SMTP_PASS]")]);
  await expectNoLeak(world, "events");
});

test.each(["at once", "late"])("a call with a secret that is approved %s is made with that secret", async (when) => {
  const world = await createWorld({ programs: ["claude"] });
  const prompt = `@write ${world.home}/outside ${PAT}`;
  const { blocked } = await world.ok("agent ask -a claude --permissions edit --name a", prompt, OWNER);
  expect(blocked).toMatchObject({ kind: "permission", input: { content: "[GH_PAT]" } });
  if (when === "late") {
    editStore(world, "UPDATE attempts SET released_at = 1");
    await expect.poll(() => world.processes().filter(({ role }) => role?.startsWith("runner"))).toEqual([]);
  }
  expect(await world.ok("agent answer a --allow")).toMatchObject({ status: "completed" });
  expect(world.read("../outside")).toBe(PAT);
  const told = (await world.ok("agent logs a")).messages.filter(({ text }) => text.includes("is approved"));
  expect(told).toHaveLength(when === "late" ? 1 : 0);
  expect((await world.sh(`grep -rF '[GH_PAT]' ../.claude`)).stdout).toBe("");
  await expectNoLeak(world, "events", "agent logs a");
});

test("a denial, a failure and a secret that straddles a cut leave nothing", async () => {
  const world = await createWorld();
  const long = `@sh printf %${LIMITS.event_text_chars - 12}s$GH_PAT x`;
  const prompt = `${long}\n@write /outside ${PASS}\n@fail with ${IN_URL}`;
  await world.fails("agent_failed", "agent ask --name a", prompt, OWNER);
  const { turn } = await world.ok("agent inspect a");
  expect(turn).toMatchObject({
    denied: [{ input: { text: "[SMTP_PASS]" } }],
    error: { message: "with [DATABASE_URL]" },
  });
  for (const verb of ["inspect", "logs"]) expect((await world.orcr(`agent ${verb} a`)).stdout).not.toContain("pat-0f");
  await expectNoLeak(world, "agent inspect a");
});

test("an agent passes on no secret in a notice, a message or the checklist, but may be sent one", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name lead --gc never --permissions bypass hello");
  const lead = await world.as("lead");
  const script = `@sh orcr agent send /lead $GH_PAT; orcr agent send main $GH_PAT; orcr work add $GH_PAT; ${ECHO}`;
  await world.ok("agent run --name child", script, { env: { ...lead.env, ...OWNER.env } });
  await expect.poll(async () => (await world.orcr("agent logs lead")).stdout).toContain(ECHOED);
  expect((await world.ok("inbox")).messages).toMatchObject([{ text: "[GH_PAT]" }]);
  await world.ok("agent wait lead");
  expect((await world.sh(`grep -rl ${PAT} ../.orcr/data/lead`)).stdout).toBe("");

  await world.ok("agent send lead", `\n@write seen ${PASS}`, OWNER);
  await world.ok("agent wait lead");
  expect(world.read("seen")).toBe(PASS);
  await expectNoLeak(world, "events", "agent logs lead", "work ls");
});

test("a fan-out warns once, and an error repeats no secret of its caller", async () => {
  const world = await createWorld();
  const { warnings } = await world.orcr("fanout --path f --items -", "@sh echo $GH_PAT {item}", {
    ...OWNER,
    input: "a\nb",
  });
  expect(warnings).toEqual(TOUCHED);
  expect((await world.fails("invalid_input", `agent ask hi --gc ${PAT}`, OWNER)).error.message).toContain("[GH_PAT]");
  await expectNoLeak(world, "agent ls --all");
});

test("a pane's screen shows none, and its folder goes with its agent", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a --host tmux --gc never", `@sh ${ECHO}`, OWNER);
  await expect.poll(async () => (await world.ok("agent logs a --screen")).text).toContain(ECHOED);
  await expectNoLeak(world, "agent logs a --screen");
});

test("a run's log and stdout have none, even one that comes in two writes, and lose nothing else", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save("w", `${ECHO}; ${ECHO} >&2; printf 'half \\377 pat-0f'; ${gate.line}; printf -- '-the-user pat-'`);
  const running = world.start("workflow run w", OWNER);
  await gate.reached();
  await expect.poll(async () => (await world.orcr("workflow logs w")).stdout).toContain("half");
  gate.open();
  await running.done;
  const { result, warnings } = await world.orcr("workflow inspect w");
  expect([result.stdout, warnings]).toEqual([`${ECHOED}\nhalf \ufffd [GH_PAT] pat-`, TOUCHED]);
  await expectNoLeak(world, "workflow logs w");
});
