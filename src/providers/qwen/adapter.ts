import { z } from "zod/v3";
import { expandHome } from "../../os/environment.js";
import type { Adapter } from "../acp/adapter.js";
import { setUp, withoutProject } from "./launch.js";
import { userSettings } from "./settings.js";
import { watch } from "./watcher.js";

const searchSchema = z.object({ path: z.string() }).partial().catch({});

export const adapter: Adapter = {
  args: ["--acp"],
  majors: [0],
  checksLogin: true,
  watch,
  failedPrompt: "kept",
  setUp,
  withoutProject,
  instructions: [["QWEN.md"], ["AGENTS.md"]],
  refusal: /^This ".*" invocation was denied by permission rules/,
  // It puts a space between the blocks of a prompt.
  cleanReplay: (text) => text.replace("</orcr_note> ", "</orcr_note>"),
  // Such as `$runtime|openai|qwen3-coder(openai)`.
  modelName: (id) => id.replace(/^\$runtime\|[^|]*\||\([\w-]+\)$/g, ""),

  targetOfCall({ kind, rawInput, _meta }, { cwd, env, mcpServers }) {
    const tool = String(_meta?.toolName);
    const server = Object.keys(mcpServers).find((name) => tool.startsWith(`mcp__${name}__`));
    if (server !== undefined) return { kind: "mcp", server };
    // It gives an MCP tool the kind that the tool claims for itself.
    if (tool.startsWith("mcp__")) return { kind: "other" };
    if (tool === "web_search") return { kind: "fetch", urls: [] };
    if (kind !== "search" && tool !== "list_directory") return undefined;
    const { path } = searchSchema.parse(rawInput);
    const folders = path ? [path, path.trim().replace(/\\(.)/g, "$1")] : [cwd, ...userSettings(env).folders];
    return { kind: "search", paths: folders.map((one) => expandHome(one, env)) };
  },
};
