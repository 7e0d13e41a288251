import { expect, test } from "vitest";
import { takeSeat } from "../support/seat.js";
import { createWorld } from "../support/world.js";

test("--brief cuts after it redacts, and the command that it gives has the rest, also after a later turn", async () => {
  const world = await createWorld();
  const env = { OPENAI_API_KEY: "sk-test-0123456789abcdefghij" };
  const answer = `${"x".repeat(7985)} ${env.OPENAI_API_KEY} the end`;
  await world.ok("agent ask --name a", `@say ${answer}`);
  const { kind, result } = await world.orcr("agent wait a --brief", { env });
  const [{ text, rest }] = result.turns;
  expect([kind, text.slice(7980)]).toEqual(["turns_brief", "xxxxx [OPENAI_API_K…[cut]"]);
  expect(await world.ok("agent resume a --brief", "again")).toEqual({ path: "a", status: "completed", text: "again" });
  expect((await world.sh(rest)).stdout).toBe(`a  completed\n${answer}\n`);
  expect((await world.fails("not_found", "agent wait a --turn 3")).error.hint).toBe("Its newest is 2.");
});

test("the contract, a verb and the providers have brief forms", async () => {
  const world = await createWorld();
  const [contract, verb, providers] = await Promise.all([
    world.orcr("contract --brief"),
    world.orcr("--brief contract --verb", "agent ask"),
    world.orcr("providers --brief"),
  ]);
  expect(contract.result.verbs["agent ask"]).toBe("Start an agent and wait for its turn.");
  expect(verb.result.parameters["--max-tokens NUMBER"]).toBe("End a turn that uses more tokens than this.");
  expect(providers.result.providers).toContainEqual({ name: "claude", installed: false });
  for (const { stdout } of [contract, verb, providers]) expect(stdout.length).toBeLessThan(6000);
});

test("text and Markdown have the exit codes of JSON, also for a command line that is wrong", async () => {
  const world = await createWorld();
  const run = (words: string) => world.sh(`orcr ${words}`);
  const [said, failed, wrong, summary] = await Promise.all([
    run("--format text agent ask '@say Yes.'"),
    run("agent ask --format=text '@fail No.'"),
    run("agent ls --format text --nope"),
    run("agent ask --format markdown '@fail No.'"),
  ]);
  expect(said).toMatchObject({ code: 0, stdout: "Yes.\n", stderr: "" });
  expect(failed).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringMatching(/^orcr: agent_failed: No\.\norcr: hint: /),
  });
  expect(wrong).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("has no flag --nope") });
  expect(summary).toMatchObject({ code: 3, stdout: expect.stringMatching(/^\*\*Error \(agent_failed\):\*\* No\.\n/) });
  expect((await world.fails("invalid_input", "agent ls --format txt")).error.hint).toContain("text");
  for (const words of ["agent ls --json --format text", "events --follow --format markdown"])
    expect(await run(words)).toMatchObject({ code: 2, stderr: expect.stringContaining("don't go together") });
});

test("terminal_format is the default on a terminal only, where colour yields to NO_COLOR", async () => {
  const world = await createWorld({ config: { terminal_format: "text" } });
  await world.ok("agent ask --name a --gc never", `@write a.txt new\n@say ${"long ".repeat(30)}`);
  const seat = await takeSeat(world, { width: 50 });
  const show = async (command: string) => {
    await seat.enter(`clear; ${command}; echo "${command.length} done"`);
    await seat.sees(new RegExp(`^${command.length} done$`, "m"));
    return seat.styled();
  };
  await show("orcr agent ls");
  expect(await seat.screen()).toMatch(/^PATH +PROVIDER +STATUS +AGE +COST +TASK\na +mock +idle .*…\n\d+ done/);
  expect(await show("orcr agent diff a")).toContain("\x1b[32m+new");
  expect(await show("NO_COLOR=1 orcr agent diff a")).not.toContain("\x1b");
  for (const command of ["orcr work ls | cat", "orcr work ls --json", "orcr work ls --brief", "ORCR_ID=x orcr work ls"])
    expect(await show(command), command).toMatch(/"kind": ?"work_items/);
});
