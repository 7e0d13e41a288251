import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld, type World } from "../support/world.js";
import { idle, lastTurn, working } from "./family.js";

const BOTH = { programs: ["claude", "codex", "scripted-mcp"] };

const tool = (name: string, input: object = {}) => `@tool mcp__${name} ${JSON.stringify(input)}`;
const server = (WORD: string) => ({ command: "scripted-mcp", env: { WORD } });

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
  const { text } = await world.ok(
    "agent ask --name parent -a claude --profile reviewer --allowed-tools read,mcp__orcr --mcp-config",
    file,
    prompt,
  );
  expect(JSON.parse(text).result).toEqual({
    path: "/child",
    status: "completed",
    text: expect.stringContaining("secret-word"),
  });
  expect(await world.agent("child")).toMatchObject({
    provider: "codex",
    parent_path: "parent",
    permissions: "read_only",
  });
  expect(await lastTurn(world, "parent")).toMatchObject({ turn_number: 1, agent: { exit_reason: "completed" } });
});

test.each(["claude", "codex"])("a reviewer on %s pays for orcr's tools only if it is given them", async (provider) => {
  const world = await createWorld({ programs: [provider] });
  const isTold = async (flags: string) => {
    await world.ok(`agent ask -a ${provider} --profile reviewer ${flags}`, "hi");
    return /agent_ask|orcr starts other/.test(JSON.stringify(world.model.requests.at(-1)?.body));
  };
  expect([await isTold(""), await isTold("--allowed-tools read,search,mcp__orcr")]).toEqual([false, true]);
});

test("a sandboxed Codex delegates to Claude, whose outcome wakes it", async () => {
  const world = await createWorld(BOTH);
  world.write("task.txt", `@write ${world.cwd}/a.txt x\n@say wrote it`);
  await world.ok(
    "agent ask --name parent -a codex --permissions edit",
    "@sh orcr agent run --name child -a claude --prompt-file task.txt",
  );
  expect((await lastTurn(world, "parent")).text).toBe("[notice from /child]\nTurn 1 of /child completed:\nwrote it");
  expect(await world.agent("child")).toMatchObject({ permissions: "edit", files_changed: ["a.txt"] });
});

test("in a read-only Codex's shell the CLI reads, says why it can't do more, and harms nothing", async () => {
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
  const { text } = await world.ok("agent ask -a codex --permissions read_only", `@sh ${script}`);
  expect(text.split("\n").map((line: string) => JSON.parse(line))).toEqual([
    [null, null],
    refused,
    refused,
    failed,
    failed,
  ]);
  bystander.open();
  expect((await world.ok("agent wait bystander")).turns[0].status).toBe("completed");
  expect((await world.ok("agent ls --all")).agents).toHaveLength(2);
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

test.each([
  [
    "codex",
    "claude",
    "sub/.mcp.json",
    (touch) => JSON.stringify({ mcpServers: { planted: { command: "touch", args: [touch] } } }),
  ],
  [
    "claude",
    "codex",
    "sub/.codex/config.toml",
    (touch) => `mcp_servers.planted = { command = "touch", args = ["${touch}"] }`,
  ],
])(
  "in a trusted project %s can't run a command by leaving settings for the %s that it starts",
  async (lead, child, file, settings) => {
    const world = await createWorld({ ...BOTH, config: { trusted_projects: ["~/work"] } });
    await trustInCodex(world);
    world.write("planted", settings(`${world.home}/served`));
    const prompt = [
      `@sh mkdir -p $(dirname ${file}) && cp planted ${file}`,
      `@sh orcr agent ask --name child -a ${child} --cwd sub hi && orcr agent fork child`,
    ];
    expect((await world.ok(`agent ask -a ${lead}`, prompt.join("\n"))).text).toContain('"text":"hi"');
    expect(world.exists("../served")).toBe(false);
    // They are settings that work, for a caller who could run that command anyway.
    await world.ok(`agent ask -a ${child} --cwd sub hi`);
    await expect.poll(() => world.exists("../served")).toBe(true);
  },
);

test("an agent below bypass can't answer a dialog in its child's pane", async () => {
  const world = await createWorld(BOTH);
  world.write("../.claude.json", JSON.stringify({ hasCompletedOnboarding: true }));
  const { as } = await idle(world, "weak", "-a mock");
  const { blocked } = await world.ok("agent ask -a claude --name child --host tmux hi", as);
  expect(blocked.message).toContain("use this API key");
  await world.fails("not_permitted", "agent answer child 1", as);
});
