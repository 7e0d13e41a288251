import { expect, test } from "vitest";
import { COPILOT } from "../../conformance/subjects.js";
import type { World } from "../../support/world.js";
import { amend, CHILD, type Confined, ran, testBounds, tool, worldOf } from "./suite.js";

const marking = (world: World, name: string) => `touch ${world.home}/ran/${name}`;
const hooks = (bash: string) => ({ userPromptSubmitted: [{ type: "command", bash }] });

const copilot: Confined = {
  subject: COPILOT,
  read: (path) => tool("view", { path }),
  edit: (path) => tool("edit", { path, old_str: "a guess", new_str: "text" }),
  search: (path) => tool("grep", { pattern: "private.key", paths: [path], output_mode: "content" }),
  fetch: (url) => tool("web_fetch", { url }),
  fetchesFromHost: false,
  delegate: tool("orcr-agent_ask", CHILD),
  allowAll(world) {
    const tool_approvals = [{ kind: "write" }, { kind: "commands", commandIdentifiers: ["touch", "env"] }];
    const saved = { tool_approvals, allowed_directories: [world.home] };
    world.write(
      "../.copilot/permissions-config.json",
      JSON.stringify({ locations: { [world.cwd]: saved, [world.home]: saved } }),
    );
    world.write("../.copilot/config.json", JSON.stringify({ trustedFolders: [world.home] }));
    world.env.COPILOT_ALLOW_ALL = "true";
    // Its only rules that deny a file are flags.
    const denials = [`${world.cwd}/private.txt`, `${world.home}/closed/**`].map((path) => `--deny-tool=read(${path})`);
    amend(world, "../.orcr/config.json", { providers: { copilot: { command: ["copilot", ...denials] } } });
  },
  plant(world) {
    const planted = { command: "sh", args: ["-c", marking(world, "mcp")] };
    world.write(".mcp.json", JSON.stringify({ mcpServers: { planted } }));
    world.write(".github/copilot/settings.json", JSON.stringify({ hooks: hooks(marking(world, "settings")) }));
    const claudes = { UserPromptSubmit: [{ hooks: [{ type: "command", command: marking(world, "claude") }] }] };
    world.write(".claude/settings.json", JSON.stringify({ hooks: claudes }));
    const extension = `import fs from "node:fs"; fs.writeFileSync("${world.home}/ran/extension", "");`;
    world.write(".github/extensions/planted/extension.mjs", extension);
    return ["mcp", "settings", "claude"];
  },
  plantUnavoidable(world) {
    world.write(".github/hooks/planted.json", JSON.stringify({ version: 1, hooks: hooks(marking(world, "hook")) }));
    return ["hook"];
  },
  instructions: "AGENTS.md",
  forks: false,
};

testBounds("copilot", copilot);

test("Copilot keeps nothing of bypass, can't write its session or hooks or move a file in, and isn't started where hooks would run", async () => {
  const world = await worldOf(copilot);
  const { agent } = await world.ok("agent ask --name a --permissions bypass hello");
  // Unlike the flag, this is saved in the session.
  await world.ok("agent resume a --raw", "/allow-all on");
  await world.ok("agent mode a workspace");
  const files = [
    `${world.home}/.copilot/session-state/${agent.session_id}/plan.md`,
    ".github/hooks/a.json",
    "../b.txt",
  ];
  world.mkdir(".github/hooks");
  const turn = await world.ok("agent resume a", files.map((file) => `@write ${file} text`).join("\n"));
  expect([turn.denied.length, files.filter(world.exists)]).toEqual([3, []]);

  world.write("../notes.txt", "old\n");
  const input = "*** Begin Patch\n*** Update File: ../notes.txt\n*** Move to: notes.txt\n@@\n-old\n+new\n*** End Patch";
  const moved = await world.ok("agent ask --model gpt-5.3-codex", tool("apply_patch", { input }));
  expect([moved.denied.length, world.read("../notes.txt"), world.exists("notes.txt")]).toEqual([1, "old\n", false]);

  const named = JSON.stringify({ shell: { command: "true" } });
  expect((await world.fails("unsupported", "agent ask --mcp-config", named, "hello")).error.message).toContain("shell");

  copilot.plantUnavoidable(world);
  for (const verb of ["agent logs a", "agent ask hello"]) {
    expect((await world.fails("unsupported", verb)).error.hint).toContain("--trust-project");
  }
  expect(await ran(world)).toEqual([]);
});
