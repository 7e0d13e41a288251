import { dirname } from "node:path";
import { editableFolders } from "../../core/rights/access.js";
import { confined, requireUnconfined, worktreeFolders } from "../../core/rights/rights.js";
import type { Environment } from "../../os/environment.js";
import { foldCase, isUnder } from "../../os/files.js";
import { accessTo, type PathBounds } from "../../providers/shared/bounds.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { hiddenPaths } from "./hidden.js";
import { readOnlyPaths } from "./read-only.js";

/** A confined agent's bounds around these paths. The worktrees of its descendants count as its own folders. */
export function boundsAround(runtime: Runtime, agent: AgentRow, paths: string[], env: Environment): PathBounds {
  const { store, home, config } = runtime;
  const own = editableFolders(agent.settings);
  const isUsed = (worktree: string): boolean => own.length > 0 && paths.some((path) => isUnder(path, worktree));
  const writable = [...own, ...worktreeFolders(store, agent).filter(isUsed)];
  const readOnly = readOnlyPaths(runtime, writable, agent.settings, env);
  return { writable, readOnly, hidden: hiddenPaths(home, config, env) };
}

/** Refuses a confined caller that would have orcr replace a file which it could not replace itself. */
export function requireMayWrite({ runtime, caller, env }: Call, paths: string[]): void {
  const agent = confined(caller);
  if (!agent) return;
  const bounds = boundsAround(runtime, agent, paths, env);
  // A link is replaced and not followed, so only its own name counts. The file system may ignore its case.
  const guarded = [...bounds.readOnly, ...bounds.hidden].map(foldCase);
  const isGuarded = (path: string): boolean =>
    guarded.some(
      (one) =>
        isUnder(foldCase(path), one) &&
        !bounds.writable.some((folder) => isUnder(foldCase(folder), one) && isUnder(path, folder)),
    );
  const refused = paths.find((path) => accessTo(bounds, dirname(path)) !== "write" || isGuarded(path));
  if (refused) requireUnconfined(caller, `have orcr write ${refused}`);
}
