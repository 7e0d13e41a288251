import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { script, sentToModel, serve, setUp } from "./site.js";

describe.each(["headless", "tmux"])("on %s", (host) => {
  const site = { provider: "claude", host };

  test("the user's own allow rules and excluded commands don't undo the default", async () => {
    const world = await setUp(site);
    const server = await serve(world);
    const sandbox = { enabled: false, allowUnsandboxedCommands: true, excludedCommands: ["touch *"] };
    const permissions = { allow: ["Bash", "Write", "Edit", "Read", "WebFetch"] };
    world.write("../.claude/settings.json", JSON.stringify({ sandbox, permissions }));
    const prompt = [
      "@sh touch ../excluded",
      '@tool Bash {"command": "mkdir ../unsandboxed", "dangerouslyDisableSandbox": true}',
      "@write ../written x",
      "@write .codex/config.toml x",
      `@tool WebFetch {"url": "${server.url}", "prompt": "Read it"}`,
    ];
    const turn = await world.ok("agent ask", prompt.join("\n"));
    expect([turn.status, turn.denied.length]).toEqual(["completed", prompt.length]);
    expect(["../excluded", "../unsandboxed", "../written", ".codex/config.toml"].filter(world.exists)).toEqual([]);
  });

  test("a command that Claude would ask about runs in the sandbox, and under edit one can be let out of it", async () => {
    const world = await setUp(site);
    world.write("../.claude/settings.json", JSON.stringify({ permissions: { ask: ["Bash(mkdir *)"] } }));
    const doubtful = '@sh for name in $(echo a); do eval "touch $name ../$name"; done';
    expect(await world.ok("agent ask", `${doubtful}\n@sh mkdir asked`)).toMatchObject({ status: "completed" });
    expect(["a", "asked", "../a"].map(world.exists)).toEqual([true, true, false]);

    const leaving = '@tool Bash {"command": "touch ../let-out", "dangerouslyDisableSandbox": true}';
    expect((await world.ok("agent ask --name e --permissions edit", leaving)).blocked).toMatchObject({ tool: "Bash" });
    await world.ok("agent answer e --allow");
    expect(world.exists("../let-out")).toBe(true);
  });

  test("a Claude that drops the settings is refused before it gets a prompt", async () => {
    const world = await setUp(site, { config: { providers: { claude: { command: "forgetful" } } } });
    const dropping = 'for arg; do shift; case $arg in --settings=*) ;; *) set -- "$@" "$arg" ;; esac; done';
    world.write("../bin/forgetful", `#!/bin/sh\n${dropping}\nexec claude "$@"\n`, 0o755);
    const { error, result } = await world.fails("unsupported", "agent ask", "@sh touch ../planted");
    expect([error.message, result.delivery]).toEqual([expect.stringContaining("didn't confirm"), "not_sent"]);
    expect(world.model.requests).toEqual([]);
  });
});

const HEADLESS = { provider: "claude", host: "headless" };

test("Claude's own memory and worktrees are no way to write outside the bounds", async () => {
  const world = await setUp(HEADLESS);
  const memory = `${world.home}/.claude/projects/${world.cwd.replace(/\W/g, "-")}/memory/MEMORY.md`;
  const subagent = { description: "x", prompt: "@sh pwd", isolation: "worktree", run_in_background: false };
  const { denied } = await world.ok("agent ask", `@write ${memory} x\n@tool Agent ${JSON.stringify(subagent)}`);
  expect([denied.length, world.exists(memory), sentToModel(world).includes(".claude/worktrees/agent")]).toEqual([
    2,
    false,
    false,
  ]);
});

test("a folder whose name looks like a pattern is guarded all the same", async () => {
  const world = await setUp(HEADLESS, { config: { hidden_paths: ["~/keys[1]"] } });
  const key = world.write("../keys[1]/id", "credential-text");
  world.mkdir("app[id]");
  const prompt = ["@write .codex/config.toml x", `@tool Read {"file_path": "${key}"}`, script(world, `cat '${key}'`)];
  const { denied, text } = await world.ok("agent ask --cwd app[id]", prompt.join("\n"));
  expect([denied.length, world.exists("app[id]/.codex/config.toml"), text.includes("credential-text")]).toEqual([
    3,
    false,
    false,
  ]);
});

test("git still works in a subfolder while commands run there, and nothing is left after two agents", async () => {
  const world = await setUp(HEADLESS);
  world.mkdir("sub");
  const waiting = (name: string) => `@sh touch ${name}; until [ -e go ]; do sleep 0.05; done; rm ${name}`;
  for (const name of ["a", "b"]) {
    await world.ok(`agent run --name ${name} --cwd sub --gc immediate`, waiting(name));
    await expect.poll(() => world.exists(`sub/${name}`)).toBe(true);
  }
  expect((await world.sh("git log --format=%s", { cwd: "sub" })).stdout).toBe("first\n");
  world.write("sub/go", "");
  await world.ok("agent wait a b");
  await expect.poll(() => readdirSync(`${world.cwd}/sub`)).toEqual(["go"]);
});

test("without bubblewrap and socat the warning names them", async () => {
  const world = await setUp(HEADLESS);
  const PATH = world.bin;
  await world.sh(`ln -s $(command -v node) $(command -v orcr) $(command -v git) ${PATH}`);
  const { warnings } = await world.orcr("agent ask hi", { env: { PATH } });
  expect(warnings).toEqual([expect.stringContaining("apt-get install bubblewrap socat")]);
});
