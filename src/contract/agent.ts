import { z } from "zod/v3";
import { errorCodeSchema, lazyObject, resultKind, timeSchema } from "./envelope.js";
import { usageSchema } from "./usage.js";
import { AGENT_STATUSES, EXIT_REASONS, GC_MODES, HOSTS, PERMISSIONS, SURFACES } from "./vocabulary.js";

const activitySchema = lazyObject(() => ({
  kind: z.enum([
    "waiting_for_slot",
    "waiting_for_limit",
    "waiting_to_retry",
    "waiting_for_person",
    "starting",
    "thinking",
    "writing",
    "tool",
    "waiting",
    "waiting_for_background",
  ]),
  detail: z.string().nullable().describe("The tool's name, the paths or commands waited on, or when a wait ends."),
}));
export type Activity = z.infer<typeof activitySchema>;

const worktreeSchema = lazyObject(() => ({
  path: z.string(),
  branch: z.string(),
  repository: z.string().describe("The git directory that has the branch."),
  checkout: z.string().nullable().describe("The checkout that it was made from. Null if orcr 0.1.0 made it."),
  base: z.string().describe("The commit that it started from."),
  head: z.string().nullable().describe("Its commit when orcr last looked. Null until it is checked out."),
  dirty: z.boolean().nullable().describe("Whether it has uncommitted changes. Null until orcr looks, after a turn."),
  removed: z.boolean().describe("Whether it was cleaned up, holding no work."),
  landed: z
    .object({
      into: z.string().describe("A branch, or HEAD for a checkout that is on none."),
      commit: z.string().describe("The commit there that has its work."),
      head: z.string().describe("Its own commit that was landed."),
    })
    .nullable()
    .describe("Its newest landing."),
}));
export type Worktree = z.infer<typeof worktreeSchema>;

const UNLESS_UNMANAGED = "Null only for an agent under unmanaged/, which orcr did not start.";

export const agentSchema = lazyObject(() => ({
  id: z.string().uuid(),
  path: z.string(),
  ref: z.string().describe("Means this agent from any scope."),
  name: z.string(),
  label: z.string().nullable(),
  provider: z.string(),
  host: z.enum(HOSTS),
  status: z.enum(AGENT_STATUSES),
  exit_reason: z.enum(EXIT_REASONS).nullable(),
  error_code: errorCodeSchema.nullable().describe("That of its newest turn's error."),
  session_id: z.string().nullable().describe("The provider's own id, once it has taken a prompt."),
  parent_id: z.string().nullable(),
  parent_path: z.string().nullable(),
  detached: z.boolean().describe("Whether it outlives its parent."),
  cwd: z.string().nullable().describe(UNLESS_UNMANAGED),
  data_dir: z.string().nullable().describe(UNLESS_UNMANAGED),
  worktree: worktreeSchema.nullable(),
  profile: z.string().nullable(),
  model: z.string().nullable(),
  effort: z.string().nullable(),
  permissions: z.enum(PERMISSIONS).nullable().describe(UNLESS_UNMANAGED),
  add_dirs: z
    .array(z.string())
    .nullable()
    .describe("The folders that it may write besides its cwd. Null under bypass."),
  network: z.boolean().nullable().describe("Whether it may reach any host. Null under bypass."),
  allow_hosts: z.array(z.string()).nullable().describe("The hosts that it may reach without that. Null under bypass."),
  trust_project: z.boolean().nullable().describe("Whether the project's own settings load. Null under bypass."),
  surface: z.enum(SURFACES),
  gc: z.enum(GC_MODES),
  task: z.string().nullable().describe("The start of its newest request."),
  activity: activitySchema.nullable(),
  turn_count: z.number().int(),
  files_changed: z.array(z.string()).describe("Over all its turns."),
  lines_changed: z
    .object({ additions: z.number().int(), deletions: z.number().int() })
    .nullable()
    .describe("The sums of its turns' changes. Null if none is known."),
  usage: usageSchema.describe("Over all its turns, without its descendants'."),
  created_at: timeSchema.nullable().describe(UNLESS_UNMANAGED),
  ended_at: timeSchema.nullable(),
}));
export type Agent = z.infer<typeof agentSchema>;
/** An agent that orcr started, for which these fields are never null. */
export type ManagedAgent = Agent & {
  [Key in "cwd" | "data_dir" | "permissions" | "created_at"]: NonNullable<Agent[Key]>;
};

export const agentResult = resultKind("agent", () => ({
  agent: agentSchema,
  turn_number: z.number().int().nullable(),
  replayed: z.boolean().describe("Whether --key found the turn, so that nothing new was started."),
  tmux_socket: z.string().nullable().describe("For `tmux -S`, once its pane has opened. Null on any other host."),
}));

export const agentsResult = resultKind("agents", () => ({ agents: z.array(agentSchema) }));

/** The access of an agent that orcr doesn't confine. */
export const UNBOUNDED = { add_dirs: null, network: null, allow_hosts: null, trust_project: null };
