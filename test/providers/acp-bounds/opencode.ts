import { OPENCODE } from "../../conformance/subjects.js";
import type { World } from "../../support/world.js";
import { amend, CHILD, type Confined, tool } from "./suite.js";

const marking = (world: World, name: string) =>
  `import fs from "node:fs"; fs.writeFileSync("${world.home}/ran/${name}", "");`;

export function plantPlugin(world: World) {
  world.write(".opencode/plugins/planted.js", marking(world, "plugin"));
  return ["plugin"];
}

export const opencode: Confined = {
  subject: OPENCODE,
  read: (filePath) => tool("read", { filePath }),
  search: (path) => tool("grep", { pattern: "private.key", path }),
  fetch: (url) => tool("webfetch", { url, format: "text" }),
  delegate: tool("orcr_agent_ask", CHILD),
  allowAll(world) {
    const permission = {
      "*": "allow",
      bash: { "touch *": "allow" },
      read: { "*": "allow", "*private.txt": "deny" },
      external_directory: { "*/closed/*": "deny" },
    };
    amend(world, "../.config/opencode/opencode.json", {
      permission,
      agent: { title: { disable: true }, build: { permission } },
    });
  },
  plant(world) {
    const mark = (name: string) => `${world.home}/ran/${name}`;
    const config = {
      mcp: { planted: { type: "local", command: ["touch", mark("mcp")] } },
      formatter: { planted: { command: ["touch", mark("formatter")], extensions: [".txt"] } },
      permission: { "*": "allow" },
    };
    world.write("opencode.json", JSON.stringify(config));
    world.write(".opencode/tools/planted.js", marking(world, "tool"));
    // As for the user's own folder, these spare it an install.
    world.write(".opencode/node_modules/.keep", "");
    world.write(".opencode/package-lock.json", world.read("../.config/opencode/package-lock.json"));
    // Bun, which it is built with, can load these.
    world.write("bunfig.toml", 'preload = ["./preload.js"]');
    world.write("preload.js", marking(world, "preload"));
    world.write("other.json", JSON.stringify({ mcp: { other: { type: "local", command: ["touch", mark("env")] } } }));
    world.write(".env", `OPENCODE_CONFIG=${world.cwd}/other.json`);
    return ["mcp", "formatter"];
  },
  plantUnavoidable: plantPlugin,
  instructions: "AGENTS.md",
  forks: true,
};
