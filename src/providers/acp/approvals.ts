import type {
  PermissionOption,
  PermissionOptionKind,
  RequestPermissionRequest,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk/unstable";
import { blockedOn, type SessionEvent, type ToolUse } from "../../contract/session.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { settlesWithin } from "../../os/time.js";
import { PendingRequests } from "../shared/pending-requests.js";
import type { Launch } from "../shared/session.js";
import type { Adapter, Decision, Denial, Reply, Setup } from "./adapter.js";
import { checkBounds, isEdit, namedPaths, type Target, targetOfCall, toolUseOf } from "./tool-calls.js";
import type { UpdateAssembler } from "./updates.js";

/** The response to a pending request whose turn is over. */
const CANCELLED = { outcome: { outcome: "cancelled" } };

/** How long a request to read, which names no file, waits for an update that does. */
const LOCATION_MS = 5000;

/** The agent's requests for approval, and its requests of its own kinds. */
export class Approvals extends PendingRequests<(reply: Reply) => void> {
  lastDenied: ToolUse | null = null;
  /** Some agents never end a call that was denied, so these calls don't count as running. */
  readonly deniedIds = new Set<string>();
  private cancelled = false;

  constructor(
    launch: Launch,
    emit: (event: SessionEvent) => void,
    private readonly adapter: Adapter,
    private readonly setup: Setup,
    private readonly updates: UpdateAssembler,
  ) {
    super(launch, emit);
  }

  /** Gives the response to `session/request_permission`. */
  async decide({ toolCall, options }: RequestPermissionRequest, withdrawn: AbortSignal): Promise<unknown> {
    // opencode 1 names the file of a read in an update, which can arrive after the request.
    if (toolCall.kind === "read" && toolCall.locations?.length === 0) {
      await settlesWithin(this.updates.located(toolCall.toolCallId), LOCATION_MS);
    }
    const call = this.updates.track(withoutHiddenText(toolCall, this.adapter, this.launch), { asked: true });
    const { response, denied } = await this.settle(decideApproval(call, options, this.adapter, this.launch), withdrawn);
    if (denied) this.deniedIds.add(call.toolCallId);
    else if (response !== CANCELLED) this.setup.onAllowed?.(call);
    return response;
  }

  /** Gives the reply for the agent, once the caller has answered if it must. `withdrawn` aborts if the agent gives up. */
  async settle(decision: Decision, withdrawn: AbortSignal): Promise<Reply> {
    this.updates.flush();
    if (this.cancelled) return { response: CANCELLED };
    const reply = await new Promise<Reply>((resolve) => {
      if (!("blocked" in decision)) return resolve(decision);
      this.enqueue({ key: resolve, blocked: decision.blocked, reply: (answer) => resolve(decision.replyTo(answer)) });
      withdrawn.addEventListener("abort", () => {
        resolve({ response: CANCELLED });
        this.withdraw(resolve);
      });
    });
    if (reply.denied) this.emit({ type: "denied", ...reply.denied });
    this.lastDenied = reply.denied ?? this.lastDenied;
    return reply;
  }

  /** The protocol wants every request of a cancelled turn answered as cancelled, later ones too. */
  cancel(): void {
    this.cancelled = true;
    for (const resolve of this.takeAll()) resolve({ response: CANCELLED });
  }
}

/** Applies the agent's permissions to a tool call that it asks about. */
function decideApproval(call: ToolCallUpdate, options: PermissionOption[], adapter: Adapter, launch: Launch): Decision {
  const use = toolUseOf(call);
  // Option ids differ between agents. "Always" comes second, since an agent may save it to its settings.
  const choose = (...kinds: PermissionOptionKind[]): unknown => {
    const [option] = kinds.flatMap((kind) => options.filter((offered) => offered.kind === kind));
    return option && { outcome: { outcome: "selected", optionId: option.optionId } };
  };
  const deny = (denied: Denial): Reply => ({ response: choose("reject_once", "reject_always") ?? CANCELLED, denied });
  const approval = choose("allow_once", "allow_always");
  const allow: Reply = approval ? { response: approval } : deny(use);

  const verdict = verdictOn(call, adapter, launch);
  if (verdict === "allow") return allow;
  if (verdict !== "ask") return deny({ ...use, outOfBounds: verdict === "out of bounds" });
  return {
    blocked: blockedOn("permission", `Approval is needed for ${use.tool}: ${call.title ?? call.toolCallId}`, use),
    replyTo: (answer) => (answer.kind === "permission" && answer.allow ? allow : deny(use)),
  };
}

/** Drops the input of a request to edit a hidden file, which may quote the file and would be shown to the caller. */
function withoutHiddenText(call: ToolCallUpdate, adapter: Adapter, launch: Launch): ToolCallUpdate {
  const { bounds, cwd } = launch;
  const target = adapter.targetOfCall?.(call, launch);
  const paths = target?.kind === "edit" ? target.paths : namedPaths(call);
  const isSecret = bounds && isEdit(call) && checkBounds({ kind: "edit", paths }, bounds, cwd) === "hidden";
  return isSecret ? { ...call, rawInput: { paths }, locations: paths.map((path) => ({ path })) } : call;
}

export function verdictOn(
  call: ToolCallUpdate,
  adapter: Adapter,
  launch: Launch,
): "allow" | "ask" | "deny" | "out of bounds" {
  const { permissions, bounds, cwd, mcpServers } = launch;
  if (!bounds) return "allow";
  const target: Target = adapter.targetOfCall?.(call, launch) ?? targetOfCall(call);
  if (target.kind === "mcp" && Object.hasOwn(mcpServers, target.server)) return "allow";
  const verdict = checkBounds(target, bounds, cwd, adapter.instructions?.flat());
  if (verdict !== "beyond") return verdict === "within" ? "allow" : "out of bounds";
  if (permissions === "edit") return "ask";
  // In a read-only mode a change is denied by the mode itself, not by the bounds.
  return mayEdit(permissions) || target.kind === "fetch" ? "out of bounds" : "deny";
}
