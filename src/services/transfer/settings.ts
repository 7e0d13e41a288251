import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SETTINGS, type Settings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import type { Resolved } from "../../core/requests/create-agent.js";
import { exceeds, extraApprovals } from "../../core/rights/rights.js";
import { variablesOf } from "../../core/secrets/environment.js";
import type { Environment } from "../../os/environment.js";
import { isDirectory, realPathOf } from "../../os/files.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller-environment.js";
import { workingDirectory } from "../start/cwd.js";
import { type AgentRequest, type Draft, draftAgent } from "../start/draft.js";
import { resolveSettings } from "../start/settings.js";
import { CARRIED_SETTINGS, type ExportedAgent } from "./file.js";

// An imported agent gets its settings as a new one does. The file stands in for the flags that give no rights.

/** Returns a function that drafts an agent. It resolves equal settings once, since a fan-out has thousands of them. */
export function importDrafter(
  call: Call,
  flags: AgentRequest,
  env: Environment,
): (agent: ExportedAgent) => Promise<Draft> {
  const environment = environmentToPass(call, env);
  const drafts = new Map<string, Draft>();
  return async (agent) => {
    const { provider, folder, worktree, settings, left_out } = agent;
    const kind = JSON.stringify([provider, folder, worktree, settings, left_out]);
    const known = drafts.get(kind);
    if (known) return known;
    const request = requestFor(call, flags, agent);
    const resolved = await resolveFor(call, request, variablesOf(environment), agent);
    warnOfLosses(call, flags, agent, resolved.settings);
    const draft = draftAgent(call, request, resolved, environment);
    drafts.set(kind, draft);
    return draft;
  };
}

function requestFor(call: Call, flags: AgentRequest, agent: ExportedAgent): AgentRequest {
  const { permissions, allowed_tools, ...others } = agent.settings;
  const outward = extraApprovals(allowed_tools, null);
  const harmless = { ...others, allowed_tools: allowed_tools?.filter((tool) => !outward.includes(tool)) };
  const carried = Object.entries(harmless).flatMap(([name, value]) => {
    const { flag, from } = SETTINGS[name as keyof Settings];
    // As a flag it would beat the caller's profile, which may allow less.
    return flags.profile !== undefined && from.profile ? [] : [[flag.name, value]];
  });
  const given = [["agent", agent.provider], ...carried, ...Object.entries(flags)];
  const request: AgentRequest = Object.fromEntries(given.filter(([, value]) => value !== null && value !== undefined));
  return { ...request, cwd: cwdFor(call, flags.cwd, agent) };
}

/** The same place below this folder. A link or a hidden folder would let the file choose what the agent may write. */
function cwdFor(call: Call, given: string | undefined, { folder }: ExportedAgent): string {
  const here = workingDirectory(call, given);
  if (given !== undefined || folder === null) return here;
  const below = join(here, folder);
  if (isDirectory(below) && realPathOf(below) === below && !`/${folder}`.includes("/.")) return below;
  call.warn(
    `${folder} is missing here, hidden or a link, so what worked there now works in ${here}. --cwd names another.`,
  );
  return here;
}

async function resolveFor(
  call: Call,
  request: AgentRequest,
  env: Environment,
  agent: ExportedAgent,
): Promise<Resolved> {
  const { permissions, persona } = agent.settings;
  const usual = await resolveSettings(call, { ...request, worktree: false, base: undefined, setup: undefined }, env);
  const hadFewer = request.permissions === undefined && exceeds(usual.settings.permissions, permissions);
  const resolve = async (more: AgentRequest): Promise<Resolved> => {
    const resolved = await resolveSettings(call, { ...request, ...(hadFewer && { permissions }), ...more }, env);
    // A session may keep the instructions that it began with, so no profile replaces them.
    return { ...resolved, settings: { ...resolved.settings, persona } };
  };
  if (agent.worktree === null) return resolve({});
  const base = request.base ?? agent.worktree.base;
  const orElse = (more: AgentRequest, warning: string) => async (thrown: unknown) => {
    if (request.base || !(thrown instanceof OrcrError && thrown.failure.code === "invalid_input")) throw thrown;
    const resolved = await resolve(more);
    call.warn(warning);
    return resolved;
  };
  return resolve({ worktree: true, base })
    .catch(
      orElse({ worktree: true }, `The commit ${base} is not here, so worktrees that started from it start from HEAD.`),
    )
    .catch(orElse({}, `No worktree can be made of ${request.cwd}, so agents that had one work in that folder itself.`));
}

function warnOfLosses({ warn }: Call, flags: AgentRequest, agent: ExportedAgent, settings: Settings): void {
  const isDefault = (name: keyof Settings): boolean => isDeepStrictEqual(settings[name], SETTINGS[name].flag.default);
  const lost = [
    ...CARRIED_SETTINGS.filter(
      (name) => agent.settings[name] !== null && !isDeepStrictEqual(settings[name], agent.settings[name]),
    ),
    ...(agent.left_out as (keyof Settings)[]).filter(isDefault),
  ].filter((name) => flags[SETTINGS[name].flag.name] === undefined);
  if (lost.length === 0) return;
  const had = lost.map((name) => (name === "permissions" ? `${agent.settings.permissions} permissions` : name));
  warn(
    `An import grants nothing by itself, so these are not as they were: ${had.join(", ")}. Its flags can give them.`,
  );
}
