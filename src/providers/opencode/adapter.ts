import { applyEdits, modify } from "jsonc-parser";
import { z } from "zod/v3";
import { parseJson } from "../../os/json.js";
import type { Adapter } from "../acp/adapter.js";
import type { Launch } from "../session.js";

const usageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedReadTokens: z.number().default(0),
  cachedWriteTokens: z.number().default(0),
  thoughtTokens: z.number().default(0),
});

export const adapter: Adapter = {
  args: ["acp"],
  probeArgs: { version: ["--version"], models: ["models"] },

  launch(launch) {
    const { OPENCODE_PERMISSION = "", OPENCODE_CONFIG_CONTENT } = launch.env;
    const inherited = z.record(z.unknown()).catch({}).parse(parseJson(OPENCODE_PERMISSION));
    const config = OPENCODE_CONFIG_CONTENT || "{}";
    // Otherwise a denial ends the turn before the model hears of it.
    const edits = modify(config, ["experimental", "continue_loop_on_deny"], true, {});
    return {
      args: [],
      env: {
        OPENCODE_PERMISSION: JSON.stringify({ ...inherited, ...permissionRules(launch) }),
        OPENCODE_CONFIG_CONTENT: applyEdits(config, edits),
      },
    };
  },

  tokens(reported, { usedTools }) {
    const usage = usageSchema.safeParse(reported).data;
    if (!usage || usedTools) return null;
    return {
      input_tokens: usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens,
      cached_input_tokens: usage.cachedReadTokens,
      output_tokens: usage.outputTokens + usage.thoughtTokens,
    };
  },
};

/**
 * opencode asks about almost nothing by default, and a subagent that does ask waits for ever, as its request is not
 * passed on. The last rule that matches wins. An MCP tool is named `<server>_<tool>`.
 */
function permissionRules({ permissions, mcpServers }: Launch): Record<string, string> {
  if (permissions === "bypass") return { read: "allow", external_directory: "allow", doom_loop: "allow" };
  const added = Object.keys(mcpServers).map((server) => [`${server.replace(/[^\w-]/g, "_")}_*`, "allow"]);
  const asked = ["bash", "edit", "webfetch", "websearch", "*_*"].map((tool) => [tool, "ask"]);
  return Object.fromEntries([...asked, ["task", "deny"], ...added]);
}
