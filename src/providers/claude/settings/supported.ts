import { PORTABLE_TOOLS } from "../../../contract/vocabulary.js";
import type { Refusal, RequestedSettings } from "../../shared/provider.js";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
/** A portable name, an MCP tool, or one of Claude's own tools, which begin with a capital. Any other word is a typo. */
const TOOL_NAME = new RegExp(`^(${PORTABLE_TOOLS.join("|")}|(mcp__|[A-Z])[\\w-]+)$`);

/** Claude would only warn about an unknown effort, and would ignore a tool that is narrowed, such as `Bash(git *)`. */
export function refuses({ effort, allowedTools }: RequestedSettings): Refusal | null {
  if (effort !== null && !EFFORTS.includes(effort)) {
    return { message: `claude has no effort "${effort}".`, hint: `Use one of: ${EFFORTS.join(", ")}.` };
  }
  const rule = allowedTools?.find((name) => !TOOL_NAME.test(name));
  if (rule === undefined) return null;
  return {
    message: `claude can't limit its tools to "${rule}".`,
    hint: "Name whole tools, such as read, shell, Bash, mcp__SERVER or mcp__SERVER__TOOL.",
  };
}
