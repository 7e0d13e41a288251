import { isAbsolute, normalize } from "node:path";
import { reaches } from "../../../contract/access.js";
import { accessTo } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import { boundsInWords } from "../../shared/system-prompt.js";
import { editedFile, isApprovedMcp, isReadOnly, NATIVE_TOOLS, QUESTION_TOOL } from "../settings/permissions.js";
import { mayExcludeCommands } from "../settings/scratch.js";

export interface ToolRequest {
  tool_name: string;
  input: Record<string, unknown>;
  mcp_server?: { name: string } | undefined;
}

export interface Denial {
  /** What the model is told. */
  why: string;
  outOfBounds: boolean;
}

export type Verdict = { to: "allow"; changes?: object } | ({ to: "deny" } & Denial) | { to: "ask" };

/** How the sandbox asks about a host that is not on its list. */
const NETWORK_REQUEST = "SandboxNetworkAccess";

/** What becomes of a call that Claude asks about: orcr allows or denies it, or asks the caller. */
export function verdictOn({ tool_name: tool, input, mcp_server: server }: ToolRequest, launch: Launch): Verdict {
  const { permissions, bounds } = launch;
  // The model has entered plan mode by itself. Claude takes an approval of this call only with its input.
  if (tool === "ExitPlanMode" && permissions === "bypass") return { to: "allow", changes: {} };
  if (tool === QUESTION_TOOL || !bounds) return { to: "ask" };
  if (server && isApprovedMcp(launch, tool, server.name)) return { to: "allow" };
  const host = tool === "WebFetch" ? hostOf(input.url) : tool === NETWORK_REQUEST ? String(input.host) : null;
  if (host !== null && reaches(bounds, host)) return { to: "allow" };
  if (isReadOnly(permissions))
    return { to: "deny", why: `This agent is read-only and may not use ${tool} like this.`, outOfBounds: false };

  const file = editedFile({ tool, input });
  if (file && isAbsolute(file) && accessTo(bounds, normalize(file)) === "write") return { to: "allow" };
  const leavesSandbox = permissions === "edit" && input.dangerouslyDisableSandbox === true;
  if (bounds.sandboxed && NATIVE_TOOLS.shell.includes(tool) && typeof input.command === "string" && !leavesSandbox) {
    // A call with a `cd` stays in the sandbox, whatever `excludedCommands` in the user's settings says.
    return { to: "allow", changes: mayExcludeCommands(launch) ? { command: `cd .\n${input.command}` } : undefined };
  }
  if (permissions === "edit") return { to: "ask" };
  return { to: "deny", why: `This use of ${tool} was refused. ${boundsInWords(launch)}`, outOfBounds: true };
}

function hostOf(url: unknown): string | null {
  return typeof url === "string" && URL.canParse(url) ? new URL(url).hostname : null;
}
