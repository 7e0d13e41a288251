import { realpathSync } from "node:fs";
import { OrcrError } from "../contract/errors.js";
import { isWithin } from "../contract/path.js";
import { PERMISSIONS, type Permissions } from "../contract/vocabulary.js";
import { withoutCallerMarks } from "../sessions/environment.js";
import type { AgentRow } from "../store/agents.js";
import type { Store } from "../store/store.js";
import type { Call } from "./call.js";
import type { Caller } from "./caller.js";
import { loadEnvironment, type SavedEnvironment } from "./environment-file.js";

// orcr is no way out of a sandbox: an agent below `bypass` can't have it do what the agent couldn't do itself.

export function exceeds(permissions: Permissions, limit: Permissions): boolean {
  return PERMISSIONS.indexOf(permissions) > PERMISSIONS.indexOf(limit);
}

export function lesser(a: Permissions, b: Permissions): Permissions {
  return exceeds(a, b) ? b : a;
}

/** The calling agent, if it is below `bypass`. */
export function confined({ agent }: Caller): AgentRow | null {
  return agent && agent.settings.permissions !== "bypass" ? agent : null;
}

/** `action` completes "can't …". */
export function requireUnconfined(caller: Caller, action: string): void {
  const agent = confined(caller);
  if (agent) throw refusal(agent, action);
}

export function requireMayGrant(caller: Caller, { permissions, cwd }: { permissions: Permissions; cwd: string }): void {
  const agent = confined(caller);
  if (!agent) return;
  if (exceeds(permissions, agent.settings.permissions)) throw refusal(agent, `direct an agent that has ${permissions}`);
  if (!isInside(cwd, agent.settings.cwd)) throw refusal(agent, `direct an agent in ${cwd}, outside its own cwd`);
}

/** For prompting, answering, stopping or changing an agent that exists. */
export function requireMayDirect(caller: Caller, target: AgentRow): void {
  // Its own child's worktree is outside its cwd, but was made for it.
  const ownWorktree = target.worktree !== null && target.parent_id === caller.agent?.id;
  requireMayGrant(caller, { ...target.settings, ...(ownWorktree && { cwd: caller.agent?.settings.cwd as string }) });
}

export function requireMayStart({ agent }: Caller): void {
  if (agent?.settings.permissions === "plan") throw refusal(agent, "start agents");
}

export function isAncestor(store: Store, caller: Caller, id: string): boolean {
  return caller.node !== null && store.nodes.ancestorsOf(caller.node).some((ancestor) => ancestor.id === id);
}

/** A confined caller hands on the environment that it was given, not one that its shell may have changed. */
export function environmentToPass({ caller, env, runtime }: Call, explicit: Record<string, string>): SavedEnvironment {
  if (Object.keys(explicit).length > 0) requireUnconfined(caller, "set variables");
  const agent = confined(caller);
  return { inherited: agent ? loadEnvironment(runtime.home, agent.id) : withoutCallerMarks(env), explicit };
}

function isInside(path: string, directory: string): boolean {
  const real = (link: string): string => realpathSync(link).replace(/\/$/, "");
  try {
    return isWithin(real(path), real(directory));
  } catch {
    return false;
  }
}

function refusal({ path, settings }: AgentRow, action: string): OrcrError {
  return new OrcrError("not_permitted", `${path} has ${settings.permissions} permissions, so it can't ${action}.`, {
    hint: 'Ask a caller with more rights to do it: orcr agent send "$ORCR_PARENT_PATH" TEXT, or send to main.',
    details: { permissions: settings.permissions },
  });
}
