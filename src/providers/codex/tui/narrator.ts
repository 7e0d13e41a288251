import type { SessionEvent, ToolUse } from "../../../contract/session.js";
import type { ModelUsage } from "../../../contract/usage.js";
import { sumByModel } from "../../shared/prices.js";
import type { Launch } from "../../shared/session.js";
import { type RolloutEntry, serviceTierIn, type TurnItem, type TurnRecord } from "../protocol/rollout.js";
import { classifyDenial, MCP_UNAPPROVED, outputPattern } from "../turn/open-calls.js";
import { priced } from "../turn/price.js";

/** The output of a declined command, which has no item in the rollout. */
const DECLINED = outputPattern(/exec_command failed: CreateProcess \{ message: "Rejected\(/);

/** Turns a rollout's records into the events that say what the agent does and uses. */
export class Narrator {
  private readonly calls = new Map<string, { use: ToolUse; failed: boolean }>();
  /** The thread's own, once a prompt has named it. */
  rollout: string | null = null;
  private serviceTier: string | null = null;
  private usage: ModelUsage[] = [];
  private requests = 0;

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
    private readonly onDeclined: (use: ToolUse) => void,
  ) {}

  /** Reports the agent's own calls as the model made them, since a rollout has nothing else until a call is over. */
  report(entry: RolloutEntry): void {
    if (entry.type === "call") {
      this.calls.set(entry.id, { use: { tool: entry.name, input: entry.input }, failed: false });
      this.emit({ type: "tool_call", id: entry.id, name: entry.name, input: entry.input });
    }
    if (entry.type !== "output") return;
    const call = this.calls.get(entry.id);
    if (call === undefined) return;
    this.calls.delete(entry.id);
    const isDenied = classifyDenial(this.launch, call.use, entry.text) !== null;
    const isError = isDenied || call.failed || /^(\w+ failed|Script failed)\b/.test(entry.text);
    this.emit({ type: "tool_result", id: entry.id, isError, output: entry.text });
    if (!isDenied && DECLINED.test(entry.text)) this.onDeclined(call.use);
  }

  /** Reports tokens and edits, those of subagents included. A record names the model that was asked, not `reroutedTo`. */
  count(record: TurnRecord, reroutedTo: string | null): void {
    if (record.type === "item_completed") this.countItem(record.item);
    if (record.type !== "token_usage_record") return;
    if (this.requests === 0 && this.rollout !== null) this.serviceTier = serviceTierIn(this.rollout);
    const request = priced(reroutedTo ?? record.model ?? null, this.serviceTier, {
      input: record.usage.input_tokens,
      cacheRead: record.usage.cached_input_tokens,
      cacheWrite: record.usage.cache_write_input_tokens,
      output: record.usage.output_tokens,
    });
    this.usage = sumByModel([...this.usage, request]);
    this.emit({ type: "usage", usage: this.usage, requests: ++this.requests });
  }

  private countItem(item: TurnItem): void {
    if (!("status" in item)) return;
    const call = this.calls.get(item.id);
    if (call) call.failed = item.status !== "completed";
    if (item.type === "McpToolCall" && MCP_UNAPPROVED.test(item.error?.message ?? "")) {
      const outOfBounds = this.launch.permissions === "workspace";
      this.emit({ type: "denied", outOfBounds, tool: `mcp__${item.server}__${item.tool}`, input: item.arguments });
    }
    if (item.type !== "FileChange") return;
    if (item.status === "declined") this.onDeclined({ tool: "apply_patch", input: { changes: item.changes } });
    if (item.status !== "completed") return;
    for (const [from, { move_path: to }] of Object.entries(item.changes)) {
      for (const path of to ? [from, to] : [from]) this.emit({ type: "file_changed", path });
    }
  }
}
