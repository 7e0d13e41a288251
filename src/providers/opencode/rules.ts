import type { Launch } from "../shared/session.js";

/** An opencode agent of orcr's own making. A session can be set to it only if orcr's settings took. */
export const AGENT = "orcr";

/**
 * What opencode needn't ask about. A tool that leaves the project asks again, with its path. An MCP tool is named
 * `<server>_<tool>`.
 */
export function allowedActions({ mcpServers }: Launch): string[] {
  const added = Object.keys(mcpServers).map((server) => `${server.replace(/[^\w-]/g, "_")}_*`);
  return ["external_directory", "doom_loop", "todowrite", "skill", ...added];
}
