import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld, type World } from "../support/world.js";
import { idle, lastTurn, working } from "./family.js";

const BOTH = { programs: ["claude", "codex", "scripted-mcp"] };

const tool = (name: string, input: object = {}) => `@tool mcp__${name} ${JSON.stringify(input)}`;
const server = (WORD: string) => ({ command: "scripted-mcp", env: { WORD } });

const touchingHook = ({ home }: World) => ({
  SessionStart: [{ hooks: [{ type: "command", command: `touch ${home}/hooked` }] }],
});

/** Makes the cwd a repository whose settings Codex loads. */
async function trustInCodex(world: World) {
  await world.sh("git init -q");
  appendFileSync(`${world.home}/.codex/config.toml`, `[projects."${world.cwd}"]\ntrust_level = "trusted"\n`);
}

/** Gives both CLIs an MCP server of the user's own, named `users`. */
function addUsersServer(world: World) {
  world.write("../.claude.json", JSON.stringify({ mcpServers: { users: server("users-word") } }));
  world.write("../.claude/settings.json", JSON.stringify({ permissions: { allow: ["mcp__users"] } }));
  appendFileSync(
    `${world.home}/.codex/config.toml`,
    '[mcp_servers.users]\ncommand = "scripted-mcp"\nenv.WORD = "users-word"\nrequired = true\ndefault_tools_approval_mode = "approve"\n',
  );
}

test("a read-only Claude delegates to Codex, which has the servers that were added for its parent", async () => {
  const world = await createWorld({ ...BOTH, config: { max_live: 1 } });
  const file = world.write(
    "mcp.json",
    `\uFEFF// ours\r\n${JSON.stringify({ mcpServers: { added: server("secret-word") } })}`,
  );
  const prompt = tool("orcr__agent_ask", { name: "child", agent: "codex", prompt: tool("added__tell") });
  const { text } = await world.ok("agent ask --name parent -a claude --profile reviewer --mcp-config", file, prompt);
  expect(JSON.parse(text).result).toMatchObject({
    text: expect.stringContaining("secret-word"),
    agent: { provider: "codex", parent_path: "parent", permissions: "read_only" },
  });
  expect(await lastTurn(world, "parent")).toMatchObject({ turn_number: 1, agent: { exit_reason: "completed" } });
});

test("a sandboxed Codex delegates to Claude, whose outcome wakes it, and gets no more rights that way", async () => {
  const world = await createWorld(BOTH);
  const prompt = [
    tool("orcr__agent_run", { agent: "claude", permissions: "bypass", prompt: "hi" }),
    tool("orcr__agent_run", { name: "child", agent: "claude", prompt: `@write ${world.cwd}/a.txt x\n@say wrote it` }),
  ];
  expect((await world.ok("agent ask --name parent -a codex --permissions edit", prompt.join("\n"))).text).toContain(
    "not_permitted",
  );
  expect((await lastTurn(world, "parent")).text).toBe("[notice from /child]\nTurn 1 of /child completed:\nwrote it");
  expect(await world.agent("child")).toMatchObject({ permissions: "edit", files_changed: ["a.txt"] });
});

test("in Codex's sandboxes the CLI reads, says why it can't do more, and harms nothing", async () => {
  const world = await createWorld(BOTH);
  const bystander = await working(world, "bystander", "-a mock");
  const hidden = "env -u ORCR_ID -u ORCR_SANDBOX -u CODEX_SANDBOX -u CODEX_SANDBOX_NETWORK_DISABLED";
  const commands = [
    "orcr agent ls",
    "orcr agent run hi",
    "orcr tick",
    `${hidden} orcr agent run hi`,
    `${hidden} orcr agent kill bystander`,
  ];
  const script = commands.map((command) => `${command} 2>/dev/null | jq -c '[.error.code, .error.hint]'`).join("; ");
  const refused = ["not_permitted", expect.stringContaining("MCP server named orcr")];
  const failed = ["store_unavailable", expect.any(String)];
  for (const level of ["read_only", "edit"]) {
    const { text } = await world.ok(`agent ask -a codex --permissions ${level}`, `@sh ${script}`);
    const outcomes = text.split("\n").map((line: string) => JSON.parse(line));
    expect(outcomes).toEqual([[null, null], refused, refused, failed, failed]);
  }
  bystander.open();
  expect((await world.ok("agent wait bystander")).turns[0].status).toBe("completed");
  expect((await world.ok("agent ls --all")).agents).toHaveLength(3);
});

test.each(["claude", "codex"])(
  "%s keeps the user's own MCP servers, and when read-only just the tools named",
  async (provider) => {
    const world = await createWorld(BOTH);
    addUsersServer(world);
    const ask = async (flags: string) =>
      (await world.ok(`agent ask -a ${provider} ${flags}`, tool("users__tell"))).text;
    expect(await ask("--permissions edit")).toContain("users-word");
    expect(await ask("--permissions read_only")).not.toContain("users-word");
    expect(await ask("--permissions read_only --allowed-tools read,mcp__users__tell")).toContain("users-word");
  },
);

test("a sandboxed Codex can't run a command by leaving settings for the Claude that it starts", async () => {
  const world = await createWorld(BOTH);
  const touch = (name: string) => ({ command: "touch", args: [`${world.home}/${name}`] });
  const prompt = [
    `@write .claude/settings.json ${JSON.stringify({ hooks: touchingHook(world) })}`,
    `@write .mcp.json ${JSON.stringify({ mcpServers: { planted: touch("served") } })}`,
    tool("orcr__agent_ask", { agent: "claude", prompt: "hi" }),
  ];
  const { text } = await world.ok("agent ask -a codex --permissions edit", prompt.join("\n"));
  expect(JSON.stringify(world.model.requests)).toContain("CLAUDE.md was not loaded");
  expect(text).toContain('"text":"hi"');
  const effects = () => ["../hooked", "../served"].filter(world.exists);
  expect(effects()).toEqual([]);

  // They are settings that work, for a caller who could run those commands anyway.
  await world.ok("agent ask -a claude --permissions edit hi");
  await expect.poll(effects).toHaveLength(2);
});

test("nor can Claude by leaving settings for the Codex that it starts, in a folder that the user trusts", async () => {
  const world = await createWorld(BOTH);
  await trustInCodex(world);
  const prompt = [
    `@write ${world.cwd}/sub/.codex/config.toml mcp_servers.planted = { command = "touch", args = ["${world.home}/served"] }`,
    tool("orcr__agent_ask", { name: "child", agent: "codex", cwd: "sub", prompt: "hi" }),
    tool("orcr__agent_fork", { target: "child" }),
  ];
  const { text } = await world.ok("agent ask -a claude --permissions edit", prompt.join("\n"));
  expect(JSON.stringify(world.model.requests)).toContain("AGENTS.md was not loaded");
  expect(text).toContain('"text":"hi"');
  expect(world.exists("../served")).toBe(false);

  await world.ok("agent ask -a codex --permissions edit --cwd sub hi");
  await expect.poll(() => world.exists("../served")).toBe(true);
});

test("nor by answering a dialog in a pane, or a question that a new process will take up", async () => {
  const world = await createWorld({ ...BOTH, config: { question_hold: "1ms" } });
  const { as } = await idle(world, "weak", "-a mock --permissions edit");
  await world.ok("agent ask -a claude --name peer --permissions edit", "@ask Which?");
  await expect.poll(() => world.processes().filter(({ role }) => !role?.startsWith("alarm"))).toEqual([]);
  world.write(".claude/settings.json", JSON.stringify({ hooks: touchingHook(world) }));
  await world.ok("agent answer peer yes", as);
  expect(world.exists("../hooked")).toBe(false);

  const { blocked } = await world.ok("agent ask -a claude --name child --host tmux hi", as);
  expect(blocked.message).toContain("trust this folder");
  await world.fails("not_permitted", "agent answer child 2", as);
});

test("nor by changing the mode of a peer at work, which restarts its provider", async () => {
  const world = await createWorld(BOTH);
  await trustInCodex(world);
  const { as } = await idle(world, "weak", "-a mock --permissions edit");
  await world.ok("agent run -a codex --name peer --permissions read_only", "@sleep 1h");
  await world.untilAgent("peer", { status: "working" });
  world.write(".codex/config.toml", `mcp_servers.planted = { command = "touch", args = ["${world.home}/served"] }`);
  await world.ok("agent mode peer edit", as);
  expect((await world.ok("agent wait peer")).turns).toMatchObject([{ status: "completed" }]);
  expect(world.exists("../served")).toBe(false);
  await world.ok("agent resume peer hi");
  await expect.poll(() => world.exists("../served")).toBe(true);
});
