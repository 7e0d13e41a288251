import type { PermissionOption, PermissionOptionKind, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { blockedOn } from "../../contract/blocked.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { accessTo } from "../bounds.js";
import type { Launch } from "../session.js";
import type { Adapter, Decision, Reply } from "./adapter.js";
import { isEdit, pathsOf, toolUseOf } from "./tool-calls.js";

/** The response to a held request whose turn is over. */
export const CANCELLED = { outcome: { outcome: "cancelled" } };

/** Applies the agent's permissions to a tool call that it asks about. */
export function decideApproval(
  call: ToolCallUpdate,
  options: PermissionOption[],
  adapter: Adapter,
  { permissions, bounds, cwd, mcpServers }: Launch,
): Decision {
  const use = toolUseOf(call);
  // Option ids differ between agents. "Always" comes second, since an agent may save it to its settings.
  const choose = (...kinds: PermissionOptionKind[]): unknown => {
    const [option] = kinds.flatMap((kind) => options.filter((offered) => offered.kind === kind));
    return option && { outcome: { outcome: "selected", optionId: option.optionId } };
  };
  const deny: Reply = { response: choose("reject_once", "reject_always") ?? CANCELLED, denied: use };
  const approval = choose("allow_once", "allow_always");
  const allow: Reply = approval ? { response: approval } : deny;

  const server = adapter.mcpServerOf?.(call);
  if (!bounds || (server && Object.hasOwn(mcpServers, server))) return allow;
  if (!mayEdit(permissions)) return deny;
  const paths = pathsOf(call, cwd);
  if (isEdit(call) && paths.length > 0 && paths.every((path) => accessTo(bounds, path) === "write")) return allow;
  if (permissions === "workspace") return { ...deny, denied: { ...use, outOfBounds: true } };
  return {
    blocked: blockedOn("permission", `Approval is needed for ${use.tool}: ${call.title ?? call.toolCallId}`, use),
    replyTo: (answer) => (answer.kind === "permission" && answer.allow ? allow : deny),
  };
}
