import type { SessionEvent } from "../../../contract/session.js";
import type { Task } from "../protocol/content.js";

const SUBAGENTS = ["local_agent", "subagent"];
/** These kinds count as running tools: they end by themselves, and show no activity until then. */
const TOOLS = ["local_workflow", "workflow", "mcp_task", "MCP task", "remote_agent"];

export function isTool({ kind }: Task): boolean {
  return TOOLS.includes(kind);
}

/** Any other task counts as a command, which may never end, like a dev server. */
export function isCommand(task: Task): boolean {
  return !SUBAGENTS.includes(task.kind) && !isTool(task);
}

/** Emits `awaiting` whenever the background commands that keep an answered turn open have changed. */
export class AwaitedCommands {
  private reported = "";
  private readonly ids = new Set<string>();

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  report(tasks: Task[], text = ""): void {
    const commands = tasks.map(({ label }) => label);
    const summary = commands.length > 0 ? JSON.stringify([commands, text]) : "";
    const fresh = tasks.some(({ id }) => !this.ids.has(id));
    for (const { id } of tasks) this.ids.add(id);
    if (fresh || summary !== this.reported) this.emit({ type: "awaiting", commands, text, fresh });
    this.reported = summary;
  }
}
