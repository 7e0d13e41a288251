import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "vitest";
import { CODEX } from "../conformance/subjects.js";
import { eventsOf, lastRequest } from "../conformance/trial.js";
import { LIMIT_RESETS_AT, responses } from "../support/model/responses.js";
import { TOKENS } from "../support/model/script.js";
import { takeSeat } from "../support/seat.js";
import { HERDR, HOSTS, pingHerdr, TMUX } from "./hosts.js";
import { type Desk, setUp } from "./setup.js";
import { checkTyping } from "./typing.js";

const CONFIG = "../.codex/config.toml";
const HOOKS = "../.codex/hooks.json";
const DOT = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");

for (const host of HOSTS) checkTyping(CODEX, host);

function addSettings(desk: Desk, lines: string) {
  desk.write(CONFIG, `${lines}\n${desk.read(CONFIG)}`);
}

test("bypass trusts a repository and orcr's hooks without saving either, and every other dialog waits", async () => {
  const desk = await setUp(CODEX, TMUX);
  await desk.sh("git init -q . && git init -q ../shunned");
  const hook = 'hooks.Stop = [{ hooks = [{ type = "command", command = "touch hooked" }] }]';
  addSettings(desk, `projects."${desk.home}/shunned".trust_level = "untrusted"`);
  // Codex would offer an update, and this model's successor.
  const newest = { latest_version: "999.0.0", last_checked_at: new Date().toISOString() };
  desk.write("../.codex/version.json", JSON.stringify(newest));
  desk.write(CONFIG, desk.read(CONFIG).replace(/^check_for_update_on_startup.*/m, ""));
  const config = desk.read(CONFIG);
  expect((await desk.ok("agent ask --permissions bypass --model gpt-5.5 hello")).agent.model).toBe("gpt-5.5");
  expect(desk.read(CONFIG)).toBe(config);

  const dialog = (text: string) => ({
    delivery: "not_sent",
    blocked: { kind: "unknown", message: expect.stringContaining(text) },
  });
  expect(await desk.ok("agent ask --permissions bypass hello", { cwd: "../shunned" })).toMatchObject(
    dialog("Open restricted"),
  );
  addSettings(desk, hook);
  expect(await desk.ok("agent ask --name a hello")).toMatchObject(dialog("Hooks need review"));
  expect(desk.exists("hooked")).toBe(false);
  const trusted = await desk.ok("agent answer a", "Trust all and continue");
  expect(trusted).toMatchObject({ turn_number: 1, status: "completed", text: "hello" });

  // The trust in orcr's hooks is added to what the user has saved.
  expect((await desk.ok("agent ask --gc never", "@sh rm hooked")).status).toBe("completed");
  expect(desk.exists("hooked")).toBe(true);
});

test("a confined caller's Codex opens unasked, without the project's settings", async () => {
  const desk = await setUp(CODEX, TMUX);
  await desk.sh("git init -q");
  addSettings(desk, `projects."${desk.cwd}".trust_level = "trusted"`);
  desk.write(".codex/config.toml", 'mcp_servers.planted = { command = "touch", args = ["served"] }');
  desk.write("AGENTS.md", "Mind the quince.");
  await desk.ok("agent ask -a mock --host headless --name parent --gc never --permissions edit hi");
  const turn = await desk.ok("agent ask -a codex --surface task --label Attic hello", await desk.as("parent"));
  expect(turn).toMatchObject({ agent: { host: "tmux" }, status: "completed", text: "hello" });
  expect(lastRequest(desk)).toContain("Mind the quince.");
  expect(desk.exists("served")).toBe(false);
});

test("with no login its welcome screen is login_required", async () => {
  const desk = await setUp(CODEX, TMUX);
  desk.write(CONFIG, desk.read(CONFIG).replace(/^env_key.*/m, "requires_openai_auth = true"));
  expect((await desk.fails("login_required", "agent ask hello")).result.delivery).toBe("not_sent");
  expect(desk.model.requests).toEqual([]);
});

test("its prompt box completes, attaches and runs nothing, whatever state a person has left it in", async () => {
  const desk = await setUp(CODEX, TMUX);
  addSettings(desk, 'tui.vim_mode_default = true\ntui.status_line = []\nnotify = ["touch", "notified"]');
  const image = desk.write("dot.gif", DOT);
  const tail = "x".repeat(2000);
  await desk.fails("unsupported", "agent ask", image);
  await desk.ok("agent ask --name a --gc never", "one\n".repeat(60));
  // As small as a pane of herdr 0.8.0.
  await desk.tmux("resize-window", "-x", "54", "-y", "23");
  for (const prompt of [`see ${image}`, "see @dot", `/${tail}`, `!touch ran #${tail}`, "a\tb 👨‍👩‍👧"]) {
    expect((await desk.ok("agent resume a", prompt)).text).toBe(prompt);
  }

  await desk.ok("agent resume a", "use $imagegen");
  expect(desk.model.requests.at(-1).prompts).toContain("use $imagegen");

  await desk.tmux("send-keys", "-l", "!touch ran");
  await expect.poll(() => desk.screen("a")).toContain("Shell mode");
  expect((await desk.ok("agent resume a", "touch ran")).text).toBe("touch ran");
  // The rollout is ahead of the screen, and until that has caught up Esc means something else.
  await expect.poll(() => desk.screen("a")).toMatch(/. touch ran\s+.{0,2}Worked for/);
  await desk.press("a", "escape");
  await expect.poll(() => desk.screen("a")).toContain("esc again");
  await desk.press("a", "escape");
  await expect.poll(() => desk.screen("a")).toContain("rewind");
  expect((await desk.ok("agent resume a plum")).text).toBe("plum");
  expect([desk.exists("ran"), desk.exists("notified")]).toEqual([false, true]);

  await desk.ok("agent resume a --wait 0", "@sleep 1h");
  await expect.poll(() => desk.screen("a")).toContain("esc to interrupt");
  // Here the first Esc only scrolls back.
  await desk.tmux("send-keys", "PageUp");
  await expect.poll(() => desk.screen("a")).toContain("esc latest");
  expect(await desk.ok("agent interrupt a")).toMatchObject({ native_status: "interrupted" });
});

test("no secret or persona is in argv, and an MCP server has its settings and outlives an interrupt", async () => {
  const desk = await setUp(CODEX, TMUX, { programs: ["scripted-mcp"] });
  const keys: unknown[] = [];
  const server = createServer((request, response) => {
    keys.push(request.headers["x-key"]);
    response.writeHead(400).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  desk.onCleanUp(() => server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  const using = (words: object) => ["--mcp-config", JSON.stringify({ mcpServers: { words } })];
  await desk.fails("unsupported", "agent ask", ...using({ url: `${url}?key=hunter2` }), "hello");
  const refused = await desk.fails(
    "agent_failed",
    "agent ask",
    ...using({ url, headers: { "X-Key": "hunter2" } }),
    "hi",
  );
  expect(refused.result.delivery).toBe("not_sent");
  expect(keys).toContain("hunter2");

  const gate = desk.gate();
  const flags = [...using({ command: "scripted-mcp", env: { WORD: "hunter2" } }), "--persona", "Be hunter2."];
  await desk.ok("agent run --name a --gc never", ...flags, gate.prompt, { env: { ORCR_KEY: "hunter2" } });
  await gate.reached();
  expect(desk.processes().filter(({ command }) => command.includes("hunter2"))).toEqual([]);
  await desk.ok("agent interrupt a");
  expect((await desk.ok("agent resume a", "@tool mcp__words__tell")).text).toContain("hunter2");
  await desk.ok("agent mode a read_only");
  await desk.ok("agent resume a hello");
  expect(lastRequest(desk).split("Be hunter2.")).toHaveLength(2);
});

test("a result while a subagent is at work is not the answer, and its tokens and edits count", async () => {
  const desk = await setUp(CODEX, TMUX);
  const gate = desk.gate();
  const spawn = { task_name: "child", message: "wait", fork_turns: "none" };
  const prompt = `@tool collaboration.spawn_agent ${JSON.stringify(spawn)}`;
  const helping = [
    { type: "shell", command: gate.prompt.replace("@sh ", "") },
    { type: "write", file: "note.txt", text: "hello" },
    { type: "text", text: "helped" },
  ] as const;
  desk.model.intercept = ({ prompts, toolResults, body }, response) => {
    const text = JSON.stringify(body).includes("helped") ? "finished" : "interim";
    if (!prompts.includes(prompt)) responses.reply(helping[toolResults.length], response, body);
    else if (prompts.length + toolResults.length > 1) responses.reply({ type: "text", text }, response, body);
    else return false;
    return true;
  };
  const asking = desk.start("agent ask --name a", prompt);
  await gate.reached();
  await expect.poll(() => eventsOf(desk, "a", "message"), { interval: 200 }).toContainEqual({ text: "interim" });
  gate.open();
  expect((await asking.outcome()).result).toMatchObject({
    text: "finished",
    files_changed: ["gate.open", "gate.reached", "note.txt"],
    usage: { output_tokens: desk.model.requests.length * TOKENS.output },
  });
});

test("an approval is the caller's in orcr's turn, where Esc withdraws it, and the person's in their own", async () => {
  const desk = await setUp(CODEX, TMUX);
  const call = { cmd: "touch ../made", sandbox_permissions: "require_escalated", justification: "May I?" };
  const prompt = `@tool exec_command ${JSON.stringify(call)}`;
  expect((await desk.ok("agent ask --name a --gc never --permissions edit", prompt)).blocked).toMatchObject({
    message: "May I?",
    tool: "exec_command",
    input: { command: call.cmd },
  });
  await expect.poll(() => desk.screen("a")).toContain("orcr agent answer /a");
  await desk.press("a", "escape");
  await desk.untilTurn("a", { status: "interrupted" });

  await desk.type("a", prompt);
  await desk.untilTurn("a", { origin: "person", blocked: { message: expect.stringContaining("Yes, proceed") } });
  expect(desk.exists("../made")).toBe(false);
  await desk.press("a", "y");
  await desk.untilTurn("a", { turn_number: 2, status: "completed" });
  expect(desk.exists("../made")).toBe(true);
});

test("on herdr its hook neither runs nor needs review though any other does, no command reaches it, and a limit says when it lifts", async () => {
  const desk = await setUp(CODEX, HERDR);
  const settings = () => [desk.read(CONFIG), desk.read(HOOKS)];
  const installed = settings();
  desk.write("../.codex/herdr-agent-state.sh", `# version 8\ntouch ${desk.cwd}/hooked`);
  const { result, error } = await desk.fails("rate_limited", "agent ask --name a --gc never", "@block limit");
  expect([result.agent.host, error.details.resets_at]).toEqual(["herdr", LIMIT_RESETS_AT]);
  const prompt = `@sh echo $ORCR_PATH; ${pingHerdr(desk)}`;
  expect((await desk.ok("agent ask --name b --network", prompt)).text).toBe("b\nunreachable");
  expect(settings()).toEqual(installed);

  const { hooks } = JSON.parse(desk.read(HOOKS));
  const [{ command }] = hooks.SessionStart[0].hooks;
  hooks.SessionStart.push({ hooks: [{ type: "command", command: `touch hooked; ${command}` }] });
  desk.write(HOOKS, JSON.stringify({ hooks }));
  expect((await desk.ok("agent ask hello")).blocked.message).toMatch(/Hooks need review\s+1 hook /);
  expect(desk.exists("hooked")).toBe(false);
});

test("nothing is sent while a person has switched threads, or another Codex has the agent's open", async () => {
  const desk = await setUp(CODEX, TMUX);
  const { agent } = await desk.ok("agent ask --name a --gc never plum");
  await desk.type("a", "/new");
  await expect.poll(() => desk.screen("a")).not.toContain("plum");
  expect((await desk.fails("continuity_unverified", "agent resume a pear")).result.delivery).toBe("not_sent");

  const seat = await takeSeat(desk);
  await seat.enter(`codex resume --no-daemon --sandbox read-only ${agent.session_id}; echo exit $?`);
  await seat.sees("plum");
  const { result, error } = await desk.fails("invalid_state", "agent resume a --recover pear");
  expect([result.delivery, error.details.session_id]).toEqual(["not_sent", agent.session_id]);
  await seat.keys("C-d");
  await seat.sees("exit 0");
  expect(await desk.ok("agent resume a --recover @recall")).toMatchObject({ text: "plum", continuity: "verified" });
});
