import type { SessionEvent } from "../../../contract/session.js";

/** A piece of background work. Its `kind` is Claude's word, which differs between its stream and its hooks. */
export interface Task {
  id: string;
  kind: string;
  /** Its command, or else its description. */
  label: string;
}

const SUBAGENTS = ["local_agent", "subagent"];
/** These end by themselves, and show no sign of life until then. */
const TOOLS = ["local_workflow", "workflow", "mcp_task", "MCP task", "remote_agent"];

export function isTool({ kind }: Task): boolean {
  return TOOLS.includes(kind);
}

/** Whatever else Claude waits for may never end, like a dev server. */
export function isCommand(task: Task): boolean {
  return !SUBAGENTS.includes(task.kind) && !isTool(task);
}

/** Tells the runner each change in which commands keep an answered turn open. */
export class Awaited {
  private told = "";
  private readonly ids = new Set<string>();

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  tell(tasks: Task[], text = ""): void {
    const commands = tasks.map(({ label }) => label);
    const news = commands.length > 0 ? JSON.stringify([commands, text]) : "";
    const fresh = tasks.some(({ id }) => !this.ids.has(id));
    for (const { id } of tasks) this.ids.add(id);
    if (fresh || news !== this.told) this.emit({ type: "awaiting", commands, text, fresh });
    this.told = news;
  }
}
