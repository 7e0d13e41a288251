import type { Refusal, RequestedSettings } from "../provider.js";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"];

/** Claude would only warn about an unknown effort, and would ignore a tool that is narrowed, such as `Bash(git *)`. */
export function refuses({ effort, allowedTools }: RequestedSettings): Refusal | null {
  if (effort !== null && !EFFORTS.includes(effort)) {
    return { message: `claude has no effort "${effort}".`, hint: `Use one of: ${EFFORTS.join(", ")}.` };
  }
  const rule = allowedTools?.find((name) => !/^[\w-]+$/.test(name));
  if (rule === undefined) return null;
  return {
    message: `claude can't limit its tools to "${rule}".`,
    hint: "Name whole tools, such as shell, Bash, mcp__SERVER or mcp__SERVER__TOOL.",
  };
}
