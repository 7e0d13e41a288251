// The enumerations of the contract.

export const AGENT_STATUSES = ["queued", "starting", "working", "blocked", "idle", "parked", "ended", "lost"] as const;
export type AgentStatus = (typeof AGENT_STATUSES)[number];

export const EXIT_REASONS = ["completed", "reaped", "killed", "failed", "timeout"] as const;
export type ExitReason = (typeof EXIT_REASONS)[number];

/** Whether the agent ended normally. Otherwise its work may be half done. */
export function isGoodEnd(reason: ExitReason | "lost" | null): boolean {
  return reason === "completed" || reason === "reaped";
}

export const TURN_STATUSES = [
  "queued",
  "running",
  "blocked",
  "completed",
  "failed",
  "interrupted",
  "killed",
  "timed_out",
  "lost",
] as const;
export type TurnStatus = (typeof TURN_STATUSES)[number];

/** From the fewest rights to the most. `workspace` and `edit` are equal, but `edit` can ask for approval of more. */
export const PERMISSIONS = ["plan", "read_only", "workspace", "edit", "bypass"] as const;
export type Permissions = (typeof PERMISSIONS)[number];

/** Whether the mode lets an agent change files within bounds. */
export function mayEdit(permissions: Permissions): boolean {
  return permissions === "workspace" || permissions === "edit";
}

export function mayWrite(permissions: Permissions): boolean {
  return mayEdit(permissions) || permissions === "bypass";
}

export const HOSTS = ["headless", "herdr", "tmux"] as const;
export type HostName = (typeof HOSTS)[number];

export const GC_MODES = ["auto", "immediate", "never"] as const;

export const SURFACES = ["lane", "task"] as const;

/** Names in `allowed_tools` that mean the same on every provider. */
export const PORTABLE_TOOLS = ["read", "search", "edit", "shell", "web"] as const;
export type PortableTool = (typeof PORTABLE_TOOLS)[number];

export const CAPABILITIES = {
  resume: "A follow-up turn continues the same session.",
  fork: "agent fork copies the conversation.",
  steer: "agent send --now joins the running turn.",
  interrupt: "agent interrupt ends the turn and keeps the session.",
  questions: "The agent's questions block the turn and can be answered.",
  approvals: "Tool calls beyond the permissions block the turn for approval.",
  model: "--model is honoured.",
  effort: "--effort is honoured.",
  persona: "--persona reaches the model as instructions.",
  allowed_tools: "--allowed-tools limits the agent's tools.",
  mcp: "MCP servers can be added, orcr's own among them.",
  raw: "--raw lets the provider read its own slash commands.",
  image: "--image shows the model a picture.",
  adopt: "agent adopt takes a session that was begun without orcr.",
  export: "agent export carries the session to another machine and folder.",
  native_schema: "The provider takes --schema itself; elsewhere orcr asks for it in the prompt.",
  deltas: "--stream --deltas gives the text as the model writes it.",
  usage: "Turns report tokens.",
  cost: "Turns on a known model have a cost without a price in config.",
  files_changed: "Its edit tools report their files, so files_changed has them even without changes.",
  transcript: "agent logs can read the conversation.",
  task_surface: "--surface task makes a thread that the provider's other clients list.",
} as const;
export type Capability = keyof typeof CAPABILITIES;

export const FORMATS = ["json", "text", "markdown"] as const;

/** The moments at which orcr runs a program that the user's config names. */
export const HOOKS = ["blocked", "turn_ended", "run_ended"] as const;
export type HookName = (typeof HOOKS)[number];
