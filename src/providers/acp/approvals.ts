import type { PermissionOption, PermissionOptionKind, ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import { blockedOn } from "../../contract/blocked.js";
import { mayEdit } from "../../contract/vocabulary.js";
import type { Launch } from "../shared/session.js";
import { type Reach, reachOf, standingOf } from "./access.js";
import type { Adapter, Decision, Denial, Reply } from "./adapter.js";
import { isEdit, namedPaths, toolUseOf } from "./tool-calls.js";

/** The response to a held request whose turn is over. */
export const CANCELLED = { outcome: { outcome: "cancelled" } };

/** Applies the agent's permissions to a tool call that it asks about. */
export function decideApproval(
  call: ToolCallUpdate,
  options: PermissionOption[],
  adapter: Adapter,
  launch: Launch,
): Decision {
  const use = toolUseOf(call);
  // Option ids differ between agents. "Always" comes second, since an agent may save it to its settings.
  const choose = (...kinds: PermissionOptionKind[]): unknown => {
    const [option] = kinds.flatMap((kind) => options.filter((offered) => offered.kind === kind));
    return option && { outcome: { outcome: "selected", optionId: option.optionId } };
  };
  const deny = (denied: Denial): Reply => ({ response: choose("reject_once", "reject_always") ?? CANCELLED, denied });
  const approval = choose("allow_once", "allow_always");
  const allow: Reply = approval ? { response: approval } : deny(use);

  const ruling = ruleOn(call, adapter, launch);
  if (ruling === "allow") return allow;
  if (ruling !== "ask") return deny({ ...use, outOfBounds: ruling === "out of bounds" });
  return {
    blocked: blockedOn("permission", `Approval is needed for ${use.tool}: ${call.title ?? call.toolCallId}`, use),
    replyTo: (answer) => (answer.kind === "permission" && answer.allow ? allow : deny(use)),
  };
}

/** A request to edit a file may quote it, and what it says is stored and shown to the caller. */
export function withoutHiddenText(call: ToolCallUpdate, { bounds, cwd }: Launch): ToolCallUpdate {
  const paths = namedPaths(call);
  const isSecret = bounds && isEdit(call) && standingOf({ kind: "edit", paths }, bounds, cwd) === "hidden";
  return isSecret ? { ...call, rawInput: { paths } } : call;
}

export function ruleOn(
  call: ToolCallUpdate,
  adapter: Adapter,
  launch: Launch,
): "allow" | "ask" | "deny" | "out of bounds" {
  const { permissions, bounds, cwd, mcpServers } = launch;
  if (!bounds) return "allow";
  const reach: Reach = adapter.reachOf?.(call, launch) ?? reachOf(call);
  if (reach.kind === "mcp" && Object.hasOwn(mcpServers, reach.server)) return "allow";
  const standing = standingOf(reach, bounds, cwd, adapter.instructions?.flat());
  if (standing !== "beyond") return standing === "within" ? "allow" : "out of bounds";
  if (permissions === "edit") return "ask";
  // A change under a mode that allows none goes against the mode itself.
  return mayEdit(permissions) || reach.kind === "fetch" ? "out of bounds" : "deny";
}
