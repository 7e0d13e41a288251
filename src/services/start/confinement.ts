import { join, relative } from "node:path";
import { OrcrError } from "../../contract/errors.js";
import { mayEdit, type Permissions } from "../../contract/vocabulary.js";
import { editableFolders } from "../../core/rights/access.js";
import { confined, requireUnconfined } from "../../core/rights/rights.js";
import { type Environment, userHome } from "../../os/environment.js";
import { hasContent, isUnder, projectFolders, realPathOf } from "../../os/files.js";
import { placeholdersNow } from "../../os/placeholders/placeholders.js";
import { accessTo } from "../../providers/shared/bounds.js";
import { hasFreeShell, type Provider, type Refusal } from "../../providers/shared/provider.js";
import type { AgentSettings } from "../../store/agents.js";
import { boundsAround } from "../bounds/caller.js";
import { hiddenPaths } from "../bounds/hidden.js";
import { GUARDED_NAMES } from "../bounds/read-only.js";
import type { Call } from "../runtime/call.js";
import { TRUST_HINT } from "./profiles.js";

/** The only folders of ORCR_HOME that an agent may be given: they have agents' work, and no state of orcr's. */
const WORK_FOLDERS = ["worktrees", "data", "tmp"];

/** Refuses a new agent whose folders or program would defeat the sandbox, and warns of what it will run without. */
export function checkConfinement(call: Call, provider: Provider, settings: AgentSettings, env: Environment): void {
  if (settings.permissions === "bypass") return;
  requireUsableFolders(call, settings, env);
  requireUntouchedProgram(call, settings);
  requireWritableByCaller(call, settings, env);
  if (!settings.trust_project) warnOfUnloadedSettings(call, provider, settings.cwd);
  const lack = mayEdit(settings.permissions) && provider.whyNoSandbox({ ...settings, env });
  const problem = lack && sandboxProblem(provider, settings.permissions, lack);
  if (problem) call.warn(`${problem} ${lack.hint}`);
}

/** What the lack of a sandbox means for an agent in this mode. Null if it would have had no use for one. */
export function sandboxProblem(provider: Provider, permissions: Permissions, lack: Refusal): string | null {
  const usesSandbox = mayEdit(permissions) && !hasFreeShell(provider, permissions);
  if (!usesSandbox || !provider.headless.permissions.includes(permissions)) return null;
  const outcome = permissions === "edit" ? "wait for approval" : "are refused";
  return `${provider.name} has no sandbox, so its commands ${outcome}: ${lack.message}.`;
}

function requireUsableFolders({ runtime: { home, config } }: Call, settings: AgentSettings, env: Environment): void {
  const root = realPathOf(home.root);
  const hidden = hiddenPaths(home, config, env);
  const editable = editableFolders(settings);
  const isWork = (folder: string): boolean => WORK_FOLDERS.some((name) => isUnder(folder, `${root}/${name}`));
  const guarded =
    editable.find((one) => isUnder(one, root) && !isWork(one)) ??
    editable.find((one) => one.split("/").includes(".git") || GUARDED_NAMES.some((name) => one.endsWith(`/${name}`)));
  if (guarded) {
    const message = `Below bypass no agent may write ${guarded}: git, orcr or a provider obeys what is there.`;
    throw new OrcrError("not_permitted", message, { hint: "Name another folder, or pass --permissions bypass." });
  }
  for (const folder of [settings.cwd, ...editable]) {
    const secret = hidden.find((path) => isUnder(folder, path));
    if (secret === undefined) continue;
    throw new OrcrError("not_permitted", `${folder} is hidden from every agent below bypass.`, {
      hint: `Name another folder, or add "!${secret}" to hidden_paths in config.`,
    });
  }
}

/** A provider runs outside the sandbox, so a confined caller may not start one from a folder that it can write. */
function requireUntouchedProgram({ caller }: Call, { command: [program = ""] }: AgentSettings): void {
  const own = confined(caller)?.settings;
  if (!own || own.command[0] === program) return;
  const isEditable = (path: string): boolean => editableFolders(own).some((folder) => isUnder(path, folder));
  if ([program, realPathOf(program)].some(isEditable))
    requireUnconfined(caller, `start ${program}, which it can change`);
}

/** A confined caller may not give a child a folder that is read-only for itself, since the child could write there. */
function requireWritableByCaller({ caller, runtime }: Call, settings: AgentSettings, env: Environment): void {
  const agent = confined(caller);
  if (!agent) return;
  const own = editableFolders(agent.settings);
  const others = editableFolders(settings).filter((folder) => !own.includes(folder));
  if (others.length === 0) return;
  const bounds = boundsAround(runtime, agent, others, env);
  const guarded = others.find((folder) => accessTo(bounds, folder) !== "write");
  if (guarded) requireUnconfined(caller, `let an agent write ${guarded}`);
}

function warnOfUnloadedSettings({ warn, env, runtime }: Call, provider: Provider, cwd: string): void {
  // Settings directly in the home directory are the user's, not a project's.
  const folders = projectFolders(cwd).filter((folder) => folder !== realPathOf(userHome(env)));
  const isPlaceholder = placeholdersNow(runtime.home);
  const found = folders
    .flatMap((folder) => provider.files.project.map((name) => join(folder, name)))
    .filter((path) => hasContent(path) && !isPlaceholder(path));
  if (found.length === 0) return;
  const names = found.map((path) => relative(cwd, path)).join(", ");
  warn(`The project is not trusted, so ${provider.name} runs without its ${names}. ${TRUST_HINT}`);
}
