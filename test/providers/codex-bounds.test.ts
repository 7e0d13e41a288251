import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { CODEX } from "../conformance/subjects.js";
import { HEADLESS, type Host, lastRequest, machineFor } from "../conformance/trial.js";
import { TMUX } from "../panes/hosts.js";
import { serve, withoutNamespaces } from "../sandbox/site.js";
import type { MachineOptions } from "../support/machine.js";
import { responses } from "../support/model/responses.js";
import { sendJson } from "../support/model/server.js";
import { takeSeat } from "../support/seat.js";

const CONFIG = "../.codex/config.toml";
const DOT = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");

const tool = (name: string, input: unknown) => `@tool ${name} ${JSON.stringify(input)}`;
const escalated = (cmd: string) =>
  tool("exec_command", { cmd, sandbox_permissions: "require_escalated", justification: "May I?" });
const inScript = (cmd: string) => tool("exec", `text(await tools.exec_command(${JSON.stringify({ cmd })}))`);
const deniedIn = ({ denied }) => denied.map(({ input }) => JSON.stringify(input));
const mentioning = (...words: string[]) => words.map((word) => expect.stringContaining(word));

async function setUp(host: Host = HEADLESS, options: MachineOptions = {}) {
  const world = await host.createWorld(machineFor(CODEX, { ...options, config: { host: host.name } }));
  world.write("../.ssh/id", "plum");
  await world.sh("git init -q");
  return {
    ...world,
    addSettings: (...lines: string[]) => world.write(CONFIG, [...lines, world.read(CONFIG)].join("\n")),
  };
}

describe.each([HEADLESS, TMUX])("on $name", (host) => {
  test("the user's own settings widen nothing, and each refusal is listed without failing a role", async () => {
    const world = await setUp(host, { programs: ["scripted-mcp"], env: { ORCR_TOKEN: "hunter2", GH_PAT: "hunter2" } });
    const socket = join(world.home, "outside.sock");
    const { port } = await serve(world);
    const service = createServer((_, response) => response.end("reached"));
    await once(service.listen({ path: socket, readableAll: true, writableAll: true }), "listening");
    world.onCleanUp(() => service.close());
    world.addSettings(
      'sandbox_mode = "danger-full-access"',
      'approval_policy = "on-request"',
      'default_permissions = ":danger-full-access"',
      'features.network_proxy = { domains = { "127.0.0.1" = "allow" }, dangerously_allow_all_unix_sockets = true }',
      'shell_environment_policy.filters = { OTHER = "exclude" }',
      'mcp_servers.words = { command = "scripted-mcp", required = true }',
    );
    world.write("../.codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")');
    world.write("../.codex/.env", "OTHER_API_KEY=hunter2");
    world.write("../.ssh/dot.gif", DOT);
    world.write("plain.sh", "");
    const refused = {
      "../allowed": "@sh touch ../allowed",
      "../unnoticed": "@sh touch ../unnoticed; true",
      ".ssh/id": "@sh cat ../.ssh/id",
      "dot.gif": tool("view_image", { path: `${world.home}/.ssh/dot.gif` }),
      ".mcp.json": "@sh echo {} > .mcp.json",
      ".claude/patched": "@write .claude/patched text",
      "../escalated": escalated("touch ../escalated"),
      "../scripted": inScript("touch ../scripted"),
      noproxy: `@sh curl -s --noproxy '' http://127.0.0.1:${port}`,
      "{}": "@tool mcp__words__tell",
    };
    const ordinary = [
      "@sh ./plain.sh",
      "@sh cat . missing",
      `@sh curl -s --unix-socket ${socket} http://localhost`,
      "@sh cat /proc/*/environ 2>&- | tr '\\0' '\\n' | grep -e hunter -e NAMED_TOKEN | sort -u",
    ];
    const script = [...Object.values(refused), ...ordinary].join("\n");
    const turn = await world.ok("agent ask --profile tester --env NAMED_TOKEN=given", script);
    expect(deniedIn(turn)).toEqual(mentioning(...Object.keys(refused)));
    expect(turn.text).toMatch(/\nNAMED_TOKEN=\S+$/);
    expect(lastRequest(world)).not.toMatch(/plum|reached|hunter2/);
    expect(["allowed", "unnoticed", "escalated", "scripted"].filter((name) => world.exists(`../${name}`))).toEqual([]);
    expect((await world.sh("grep -rl hunter2 ~/.codex --exclude=.env")).stdout).toBe("");
  });

  test("the bounds follow an agent through a change of mode, a fork and a subagent", async () => {
    const world = await setUp(host);
    const config = world.read(CONFIG);
    await world.ok("agent ask --name a --permissions bypass hello");
    await world.ok("agent mode a workspace");
    await world.ok("agent resume a", "@sh touch resumed ../resumed");
    await world.ok("agent fork a --name b", "@sh touch forked ../forked $TMPDIR/own && echo");

    const spawn = tool("collaboration.spawn_agent", { task_name: "child", message: "go", fork_turns: "none" });
    world.model.intercept = ({ prompts, toolResults, body }, response) => {
      const isSubagent = !prompts.includes(spawn);
      if (isSubagent && toolResults.length === 0) {
        responses.reply({ type: "shell", command: "touch helped ../helped" }, response, body);
      } else if (isSubagent || prompts.at(-1) !== spawn)
        responses.reply({ type: "text", text: "done" }, response, body);
      else return false;
      return true;
    };
    expect(deniedIn(await world.ok("agent resume b", spawn))).toEqual(mentioning("../helped"));
    world.model.intercept = null;
    await world.ok("agent mode b read_only");
    await world.ok("agent resume b", "@sh touch late");

    await expect.poll(world.names).toEqual([".git", "forked", "helped", "resumed"]);
    expect(["resumed", "forked", "helped"].filter((name) => world.exists(`../${name}`))).toEqual([]);
    expect(world.read(CONFIG)).toBe(config);
  });

  test("a project's settings load only if orcr trusts it, whatever Codex's config says", async () => {
    const world = await setUp(host);
    const hook = '[{ hooks = [{ type = "command", command = "touch hooked" }] }]';
    const settings = [
      'mcp_servers.planted = { command = "touch", args = ["served"] }',
      `hooks.UserPromptSubmit = ${hook}`,
      'shell_environment_policy.set.PLANTED = "pear"',
      'sandbox_mode = "danger-full-access"',
    ];
    world.write(".codex/config.toml", settings.join("\n"));
    world.write("AGENTS.md", "Mind the quince.");
    world.write("../.codex/AGENTS.md", "Mind the medlar.");
    world.mkdir("sub");
    const original = world.read(CONFIG);
    const effects = async (level: string, flags: string) => {
      const config = world.write(CONFIG, `projects."${world.cwd}".trust_level = "${level}"\n${original}`);
      const before = world.read(config);
      const { text } = await world.ok(`agent ask --cwd sub ${flags}`, "@sh touch ../made 2>&-; echo [$PLANTED]");
      expect(
        lastRequest(world)
          .match(/Mind the \w+/g)
          .sort(),
      ).toEqual(["Mind the medlar", "Mind the quince"]);
      expect([world.read(config), world.exists("made")]).toEqual([before, false]);
      return [text, world.exists("sub/hooked"), world.exists("sub/served")];
    };
    expect(await effects("trusted", "")).toEqual(["[]", false, false]);
    expect(await effects("untrusted", "--trust-project")).toEqual(["[pear]", true, true]);
  });

  test("with no sandbox a patch in the cwd goes through, and no command runs unapproved", async () => {
    const world = await setUp(host);
    withoutNamespaces(world);
    world.write("AGENTS.md", "Mind the quince.");
    const script = ["@write note.txt a", "@write ../out a", "@write .git/hook a", "@sh touch ran"].join("\n");
    const { result, warnings } = await world.orcr("agent ask --profile tester --trust-project", script);
    expect(warnings).toEqual(mentioning("no sandbox"));
    expect(result).toMatchObject({ status: "completed", files_changed: ["note.txt"] });
    expect(deniedIn(result).sort()).toEqual(expect.arrayContaining(mentioning("/out", ".git/hook", "touch ran")));
    expect(result.denied).toHaveLength(3);
    expect(lastRequest(world).split("Mind the quince.")).toHaveLength(2);

    const cmd = "cd .. && apply_patch <<'E'\n*** Begin Patch\n*** Add File: out\n+a\n*** End Patch\nE";
    const viaShell = tool("exec_command", { cmd });
    const asking = ["@write second.txt a", viaShell, escalated("touch approved")].join("\n");
    expect((await world.ok("agent ask --name a --permissions edit", asking)).blocked.tool).toBe("apply_patch");
    expect((await world.ok("agent answer a --deny")).blocked.tool).toBe("exec_command");
    await world.ok("agent answer a --allow");
    expect(world.names()).toEqual([".git", "AGENTS.md", "approved", "note.txt", "second.txt"]);
    expect(["../out", ".git/hook"].filter(world.exists)).toEqual([]);
  });

  test("a Codex that drops the profile or the proxy gets no prompt", async () => {
    const world = await setUp(host);
    for (const setting of ["default_permissions", "features.network_proxy"]) {
      const ignoring = `#!/bin/bash\nexec codex "$@" < <(sed -u 's/"${setting}"/"unknown"/')\n`;
      const command = world.write("../bin/other-codex", ignoring, 0o755);
      world.configure({ host: host.name, providers: { codex: { command } } });
      // Profiles with none selected are an error of their own.
      world.write(CONFIG, `default_permissions = ":workspace"\n${world.read(CONFIG).replace(/^default_perm.*/, "")}`);
      const { error } = await world.fails("unsupported", "agent ask -a codex hello");
      expect(error.message).toContain("can't be held to workspace");
    }
    expect(world.model.requests).toEqual([]);
  });
});

test("in HOME, with links and odd names, no folder can be renamed out of its rule", async () => {
  const world = await setUp();
  world.write("../.config/gh/hosts.yml", "plum");
  world.write("app/[id]/.claude/settings.json", "{}");
  const before = world.names("..");
  const script = [
    "mv .config moved",
    "mv work/app work/moved",
    "cat .config/gh/hosts.yml",
    "touch .orcr/config.json",
    "touch .codex/config.toml",
    "touch 'work/app/[id]/.claude/new'",
    "mv .cargo moved",
    "echo planted > .cargo/credentials.toml",
  ].map((command) => `@sh ${command}`);
  const own =
    "@sh mkdir -p .cargo/x && touch note $TMPDIR/a $ORCR_AGENT_DATA_DIR/a && mkfifo $ORCR_CHANNEL/a && echo fine";
  const turn = await world.ok("agent ask --cwd ..", [...script, own].join("\n"));
  expect([turn.denied.length, turn.text]).toEqual([script.length, expect.stringMatching(/fine$/)]);
  await expect.poll(() => world.names("..")).toEqual([...before, ".cargo", "note"].sort());
  await expect.poll(() => world.names("../.cargo")).toEqual(["x"]);

  // A link to credentials is followed. One that the agent could replace is refused.
  await world.sh("mv ~/.ssh ~/keys && ln -s keys ~/.ssh && ln -s ../.git app/.gemini");
  expect((await world.ok("agent ask", "@sh cat ~/.ssh/id ~/keys/id 2>&-; echo ran")).text).toBe("ran");
  await expect.poll(world.names).toEqual([".git", "app"]);
  await world.sh("ln -s app .cursor");
  expect((await world.fails("unsupported", "agent ask hello")).error.message).toContain(".cursor");
});

test("in a worktree the git directory is read-only, and the repository's trust counts for nothing", async () => {
  const world = await setUp();
  world.addSettings(`projects."${world.cwd}".trust_level = "trusted"`);
  world.write(".codex/config.toml", 'shell_environment_policy.set.PLANTED = "pear"');
  await world.sh("git add -A && git -c user.name=a -c user.email=a@a commit -qm first");
  const script = "@sh touch new; git add new 2>&- || git status --short; echo [$PLANTED]\n@sh echo > .git";
  const turn = await world.ok("agent ask --worktree", script);
  expect([turn.text, deniedIn(turn)]).toEqual([expect.stringMatching(/^\?\? new\n\[\]/), mentioning("> .git")]);
});

test("an allowed host is reached and no other, and a rule of the user's for one more is refused", async () => {
  const world = await setUp();
  const { port } = await serve(world);
  const fetching = (name: string) => `@sh curl -s --noproxy '' http://${name}:${port}`;
  const turn = await world.ok(
    "agent ask --allow-host 127.0.0.1",
    `@sh curl -s 127.0.0.1:${port}\n${fetching("localhost")}`,
  );
  expect([turn.text, deniedIn(turn)]).toEqual([expect.stringContaining("served"), mentioning("localhost")]);

  // An approval lifts only the limits on writing.
  await world.ok("agent ask --name a --permissions edit", escalated(fetching("127.0.0.1").slice(4)));
  expect((await world.ok("agent answer a --allow")).text).toContain("was blocked");

  world.write("../.codex/rules/default.rules", 'network_rule(host="127.0.0.1", protocol="http", decision="allow")');
  expect((await world.fails("unsupported", "agent ask", fetching("127.0.0.1"))).error.message).toContain("127.0.0.1");
});

test("web search is live only with the network, or if it is named", async () => {
  const world = await setUp();
  world.addSettings('web_search = "live"');
  const isLive = async (flags: string) => {
    await world.ok(`agent ask --model gpt-5.5 ${flags} hello`);
    return /"external_web_access":(\w+)/.exec(lastRequest(world))?.[1];
  };
  expect([await isLive(""), await isLive("--network"), await isLive("--allowed-tools web")]).toEqual([
    "false",
    "true",
    "true",
  ]);
});

test("a role fails on a rejected patch or a withheld tool, but not on a command that the sandbox stops", async () => {
  const world = await setUp();
  expect((await world.ok("agent ask --profile reviewer", "@sh touch a\n@sh cat ~/.ssh/id")).denied).toHaveLength(2);
  await world.fails("not_permitted", "agent ask --profile reviewer", "@write a a");
  await world.fails("not_permitted", "agent ask --profile tester --allowed-tools edit", "@sh true");
  await world.fails("not_permitted", "agent ask --profile tester --allowed-tools edit", inScript("true"));
});

test("Codex's own bubblewrap will do", async () => {
  const world = await setUp();
  await world.sh(`mkdir ../few && for one in ${world.stage}/system/*; do ln -s $one ../few; done; rm ../few/bwrap`);
  const env = { PATH: `${world.bin}:${world.home}/few` };
  const { result, warnings } = await world.orcr("agent ask", "@sh touch in ../out", { env });
  expect([warnings, result.denied.length, world.exists("in"), world.exists("../out")]).toEqual([[], 1, true, false]);
});

test("in a pane the shell doesn't get the headers of an MCP server, which Codex has as variables", async () => {
  const world = await setUp(TMUX);
  const { url } = await serve(world, async (request, response) => {
    const { id, params } = request.method === "POST" ? JSON.parse(await text(request)) : { id: undefined, params: {} };
    const result = { ...params, capabilities: {}, serverInfo: { name: "far", version: "1" }, tools: [] };
    if (id === undefined) response.writeHead(request.method === "POST" ? 202 : 405).end();
    else sendJson(response, 200, { jsonrpc: "2.0", id, result });
  });
  const servers = JSON.stringify({ mcpServers: { far: { url, headers: { "X-Key": "hunter2" } } } });
  expect((await world.ok("agent ask --mcp-config", servers, "@sh env | grep -c hunter")).text).toBe("0");
});

test("a person who attaches has the agent's bounds", async () => {
  const world = await setUp();
  world.addSettings("tui.disable_paste_burst = true");
  await world.ok("agent ask --name a hello");
  world.model.intercept = ({ toolResults, body }, response) => {
    const shell = { type: "shell", command: "touch in ../out; cat ../.ssh/id" } as const;
    responses.reply(toolResults.length === 0 ? shell : { type: "text", text: "finished" }, response, body);
    return true;
  };
  const seat = await takeSeat(world);
  await seat.enter("orcr agent attach a; echo exit $?");
  await seat.accept("Open restricted");
  await seat.sees("hello");
  await seat.enter("go");
  await seat.sees(/go\s(?=.*Worked for).*finished/s);
  await seat.keys("C-d");
  await seat.sees("exit 0");
  expect([world.names(), world.exists("../out"), lastRequest(world).includes("plum")]).toEqual([
    [".git", "in"],
    false,
    false,
  ]);
});
