import { expect, test } from "vitest";
import type { PaneKey } from "../../src/contract/pane-key.js";
import { CLAUDE } from "../conformance/subjects.js";
import { eventsOf, lastRequest } from "../conformance/trial.js";
import { TOKENS } from "../support/model/script.js";
import { ONBOARDED } from "../support/rigs/claude.js";
import { HERDR, pingHerdr, reportedSessions, TMUX } from "./hosts.js";
import { type Desk, setUp } from "./setup.js";

test("no mode meets the question about trust, and any other dialog blocks the turn", async () => {
  const desk = await setUp(CLAUDE, TMUX);
  desk.write("../.claude.json", JSON.stringify({ hasCompletedOnboarding: true }));
  // Claude would ask again about a repository in a trusted folder, and shortens so long a name for its transcript.
  const [one, other] = [desk.mkdir("one"), desk.mkdir(`one/${"long".repeat(50)}`)];
  await desk.sh("git init", { cwd: other });
  expect(await desk.ok("agent ask --name a --permissions bypass hello", { cwd: one })).toMatchObject({
    delivery: "not_sent",
    blocked: { kind: "unknown", message: expect.stringContaining("Do you want to use this API key?") },
  });
  expect(await desk.ok("agent answer a yes")).toMatchObject({ turn_number: 1, status: "completed", text: "hello" });

  expect(await desk.ok("agent ask --name b hello", { cwd: other })).toMatchObject({
    status: "completed",
    text: "hello",
  });
  expect(desk.read("../.claude.json")).not.toMatch(/hasTrustDialogAccepted": ?true/);
  expect((await desk.ok("agent logs b --last-response")).text).toBe("hello");
});

test("a Claude that asks about trust all the same is told yes, and still loads nothing of the project", async () => {
  const desk = await setUp(CLAUDE, TMUX, { config: { providers: { claude: { command: "asking" } } } });
  desk.write("../bin/asking", '#!/bin/sh\nunset CLAUDE_CODE_SANDBOXED\nexec claude "$@"\n', 0o755);
  desk.write("../.claude.json", JSON.stringify(ONBOARDED));
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
  desk.write(".claude/settings.json", JSON.stringify({ hooks }));
  expect(await desk.ok("agent ask hello")).toMatchObject({ status: "completed", text: "hello" });
  expect([desk.read("../.claude.json"), desk.exists("hooked")]).toEqual([
    expect.stringMatching(/hasTrustDialogAccepted": ?true/),
    false,
  ]);
});

test("its prompt box completes, attaches and changes nothing, whatever the user's editor mode", async () => {
  const desk = await setUp(CLAUDE, TMUX);
  desk.write("../.claude/settings.json", JSON.stringify({ editorMode: "vim" }));
  await desk.fails("unsupported", "agent ask --model claude-haiku-4-5 --effort low hello");
  desk.write("note.txt", "xylophone");
  const image = desk.write("dot.gif", Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64"));
  await desk.ok("agent run --name a --gc never", "@sleep 1h");
  await desk.untilTurn("a", { delivery: "confirmed" });
  expect(await desk.ok("agent interrupt a")).toMatchObject({ native_status: "interrupted" });

  for (const prompt of ["nice :smile", "see @note.txt", `see ${image}`, "doctor", "!touch ran\n1\n2\n3\n4", "👨‍👩‍👧"]) {
    expect((await desk.ok("agent resume a", prompt)).text).toBe(prompt);
  }
  expect(lastRequest(desk)).not.toContain("xylophone");
  // A bare Esc before any output would have taken it out of the session.
  expect(lastRequest(desk)).toContain("@sleep 1h");
  expect((await desk.ok("agent resume a", " /nonesuch")).text).toContain("/nonesuch");
  await expectWholeWhenReadAtOnce(desk, "word ".repeat(30).trim());
  for (const prompt of ["a\tb", "\u200b/clear"]) await desk.fails("unsupported", "agent resume a", prompt);
  await desk.type("a", "@sleep 1h");
  await desk.untilTurn("a", { origin: "person", delivery: "confirmed" });
  await desk.ok("agent interrupt a");
  await desk.press("a", "ctrl+u");
  await desk.draft("a", "!touch drafted");
  expect((await desk.ok("agent resume a plum")).text).toBe("plum");
  expect(["ran", "drafted"].filter(desk.exists)).toEqual([]);
});

test("a turn outlasts Stop while there is background work, a queued message, or a user's hook that objects", async () => {
  const desk = await setUp(CLAUDE, TMUX);
  const objects = "[ -e object ] && rm object && echo 'Think again' >&2 && exit 2; exit 0";
  const refuses = "grep -q forbidden && echo 'Not that' >&2 && exit 2; exit 0";
  const hook = (command: string) => [{ hooks: [{ type: "command", command }] }];
  const hooks = { Stop: hook(objects), UserPromptSubmit: hook(refuses), SessionEnd: hook("touch ended") };
  desk.write("../.claude/settings.json", JSON.stringify({ hooks }));

  const gate = desk.gate();
  const call = { command: gate.prompt.replace("@sh ", ""), run_in_background: true };
  await desk.ok("agent run --name a --gc auto", `@tool Bash ${JSON.stringify(call)}`);
  await desk.untilAgent("a", { status: "working", activity: { kind: "waiting_for_background" } });
  gate.open();
  expect((await desk.ok("agent wait a")).turns).toMatchObject([
    { turn_number: 1, status: "completed", usage: { output_tokens: 3 * TOKENS.output } },
  ]);

  desk.write("object", "");
  expect((await desk.ok("agent resume a hello")).usage.output_tokens).toBe(2 * TOKENS.output);
  expect(lastRequest(desk)).toContain("Think again");

  let release = () => {};
  const held = new Promise<boolean>((resolve) => {
    release = () => resolve(false);
  });
  desk.model.intercept = () => held;
  await desk.ok("agent resume a --wait 0 slow");
  await desk.untilTurn("a", { turn_number: 3, delivery: "confirmed" });
  const sending = desk.start("agent send a --now late");
  // A message that Claude has only queued would be lost with the TUI, so it is not confirmed yet.
  await expect.poll(() => desk.screen("a")).toContain("queued messages");
  expect((await eventsOf(desk, "a", "mail")).at(-1).state).toBe("sent");
  release();
  expect((await sending.outcome()).result).toMatchObject({ disposition: "joined_turn", delivery: "confirmed" });
  expect((await desk.ok("agent wait a")).turns).toMatchObject([
    { turn_number: 3, text: expect.stringContaining("late") },
  ]);

  // As on headless, a prompt that a hook refuses fails its turn. The TUI is then stopped gently enough to run its hooks.
  expect((await desk.fails("agent_failed", "agent resume a forbidden")).error.message).toContain("Not that");
  await desk.untilPlaces();
  expect(desk.exists("ended")).toBe(true);
});

test("a subagent's tokens and edits count, and so do a person's approval and their Esc at a dialog", async () => {
  const desk = await setUp(CLAUDE, TMUX);
  const task = { description: "A note", prompt: "@write note.txt hello", subagent_type: "general-purpose" };
  const turn = await desk.ok("agent ask --name a --gc never --permissions edit", `@tool Agent ${JSON.stringify(task)}`);
  expect(turn).toMatchObject({
    files_changed: ["note.txt"],
    usage: { output_tokens: desk.model.requests.length * TOKENS.output },
  });

  const gate = desk.gate();
  const outside = `touch ${desk.home}/outside`;
  const unsandboxed = (command: string) => `@tool Bash ${JSON.stringify({ command, dangerouslyDisableSandbox: true })}`;
  expect(
    (await desk.ok("agent resume a", unsandboxed(`${gate.prompt.slice("@sh ".length)}; ${outside}`))).blocked,
  ).toMatchObject({ kind: "permission" });
  await pressAtApproval(desk, "1");
  await desk.untilTurn("a", { status: "running" });
  gate.open();
  expect((await desk.ok("agent wait a")).turns).toMatchObject([{ turn_number: 2, status: "completed" }]);

  expect((await desk.ok("agent resume a", unsandboxed(`${outside}-2`))).blocked).toMatchObject({ kind: "permission" });
  await pressAtApproval(desk, "escape");
  await desk.untilTurn("a", { turn_number: 3, status: "interrupted" });
  expect(desk.exists("../outside-2")).toBe(false);
});

test("on herdr it takes turns and answers, and after a person's /clear orcr doesn't carry on as if nothing had happened", async () => {
  const desk = await setUp(CLAUDE, HERDR);
  const asked = await desk.ok("agent ask --name a --gc never", "@ask Which colour? | Red | Blue");
  expect(asked).toMatchObject({ agent: { host: "herdr" }, blocked: { kind: "question" } });
  expect((await desk.ok("agent answer a blue")).text).toContain("Blue");
  const options = ["Ash", "Elm", "Oak"].map((label) => ({ label, description: label }));
  const questions = [{ question: "Which trees?", header: "Trees", multiSelect: true, options }];
  await desk.ok("agent resume a", `@tool AskUserQuestion ${JSON.stringify({ questions })}`);
  expect((await desk.ok("agent answer a --answers", '{"q1": ["ash", "oak"]}')).text).toContain("Ash, Oak");
  expect((await desk.ok("agent resume a", `@sh ${pingHerdr(desk)}`)).text).toBe("unreachable");
  expect((await desk.sh(pingHerdr(desk))).stdout).toContain("pong");
  // herdr's hook is installed, and has nowhere to report to. So herdr can't resume the session by itself.
  expect(reportedSessions(desk)).toEqual([]);

  await desk.type("a", "/clear ");
  await expect.poll(() => desk.screen("a")).not.toContain("Which trees?");
  await expect.poll(() => desk.sh("cat ~/.orcr/panes/*/payload.* | grep -c clear")).toMatchObject({ code: 0 });
  await desk.fails("continuity_unverified", "agent resume a hello");
  await desk.untilPlaces();
  expect((await desk.ok("agent resume a --recover @recall")).text).toContain("Which colour?");
});

/** Claude ignores a key that comes before a person could have read the dialog. */
async function pressAtApproval(desk: Desk, key: PaneKey) {
  const isAsking = async () => (await desk.screen("a")).includes("Do you want to proceed?");
  await expect.poll(isAsking).toBe(true);
  const pressed = async () => !(await isAsking()) || desk.press("a", key);
  await expect.poll(pressed, { interval: 500 }).toBe(true);
}

/** A Claude that is busy finds the clearing keys, the paste and its Enter all in one read. */
async function expectWholeWhenReadAtOnce(desk: Desk, prompt: string) {
  const { pid } = desk.processes().find(({ command }) => command.includes("--permission-mode"));
  // Nothing else can tell that the input has arrived, since reading it would take it away.
  const waiting = `python3 -c "import fcntl, termios; print(int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), 'little'))"`;
  process.kill(pid, "SIGSTOP");
  const turn = desk.ok("agent resume a", prompt);
  await expect
    .poll(async () => Number((await desk.sh(`${waiting} < /proc/${pid}/fd/0`)).stdout), { interval: 200 })
    .toBeGreaterThan(prompt.length);
  process.kill(pid, "SIGCONT");
  await turn;
  expect(desk.model.requests.at(-1).prompts.at(-1)).toBe(prompt);
}
