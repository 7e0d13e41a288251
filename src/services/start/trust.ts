import { join, relative } from "node:path";
import { isTrusted } from "../../config/load.js";
import { confined, requireUnconfined } from "../../core/rights/rights.js";
import { userHome } from "../../os/environment.js";
import { hasContent, projectFolders, realPathOf } from "../../os/files.js";
import type { Provider } from "../../providers/shared/provider.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import type { AgentRequest } from "./request.js";

export const TRUST_HINT = "To trust it, pass --trust-project, or add its folder to trusted_projects in config.";

/**
 * Whether a new agent in `cwd` may load the project's settings. A confined caller passes on only its own trust, for
 * its own cwd, because in any folder below that it could have written the settings itself.
 */
export function trustFor(call: Call, request: AgentRequest, cwd: string, parent: AgentRow | null): boolean {
  if (request.trustProject) requireUnconfined(call.caller, "pass --trust-project");
  const inherited = parent?.settings.trust_project === true && parent.settings.cwd === cwd;
  if (confined(call.caller)) return inherited;
  return request.trustProject || inherited || isTrusted(call.runtime.config, cwd, call.env);
}

export function warnOfUnloadedSettings({ warn, env }: Call, provider: Provider, settings: AgentSettings): void {
  const { cwd, permissions, trust_project } = settings;
  if (trust_project || permissions === "bypass") return;
  // Settings directly in the home directory are the user's, not a project's.
  const folders = projectFolders(cwd).filter((folder) => folder !== realPathOf(userHome(env)));
  const found = folders
    .flatMap((folder) => provider.files.project.map((name) => join(folder, name)))
    .filter(hasContent);
  if (found.length === 0) return;
  const names = found.map((path) => relative(cwd, path)).join(", ");
  warn(`The project is not trusted, so ${provider.name} runs without its ${names}. ${TRUST_HINT}`);
}
