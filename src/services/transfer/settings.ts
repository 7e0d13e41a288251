import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SETTINGS, type Settings } from "../../config/settings.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import type { Resolved } from "../../core/requests/create-agent.js";
import { exceeds, extraApprovals, refuseUnderScript } from "../../core/rights/rights.js";
import { variablesOf } from "../../core/secrets/environment.js";
import { isAncestor } from "../../git/branches/commits.js";
import { Git } from "../../git/shared/git.js";
import type { Environment } from "../../os/environment.js";
import { realPathOf } from "../../os/files.js";
import { mock } from "../../providers/mock/index.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller.js";
import { workingDirectory } from "../start/cwd.js";
import { type AgentRequest, type Draft, draftAgent } from "../start/draft.js";
import { resolveSettings } from "../start/settings.js";
import { CARRIED_SETTINGS, type ExportedAgent } from "./file.js";

// An imported agent gets its settings as a new one does. The file stands in for the flags that give no rights.

/** How an agent is to be here. */
export interface Placed {
  draft: Draft;
  /** Whether its new worktree starts with what was landed of its old one. */
  hasLanded: boolean;
}

/** Returns a function that drafts an agent. It resolves equal settings once, since a fan-out has thousands of them. */
export function importDrafter(
  call: Call,
  flags: AgentRequest,
  env: Environment,
): (agent: ExportedAgent) => Promise<Placed> {
  const environment = environmentToPass(call, env);
  const variables = variablesOf(environment);
  const drafts = new Map<string, Placed>();
  return async (agent) => {
    const { provider, folder, is_outside, worktree, settings, left_out, had_budget } = agent;
    if (provider !== mock.name) refuseUnderScript(call.caller, `import ${agent.path}, whose session is ${provider}'s`);
    const kind = JSON.stringify([provider, folder, is_outside, worktree, settings, left_out, had_budget]);
    const known = drafts.get(kind);
    if (known) return known;
    const cwd = makeCwd(call, flags.cwd, agent);
    const git = new Git(cwd, variables);
    const request = { ...requestFor(flags, agent), cwd, ...(await worktreeFor(call, git, flags, agent)) };
    const resolved = await resolveFor(call, request, variables, agent);
    warnOfLosses(call, flags, agent, resolved);
    // What was landed before an earlier import is part of the base.
    const [landed, base] = [worktree?.landed ?? worktree?.base, resolved.worktreeSource?.base];
    const hasLanded = Boolean(landed && base && (await isAncestor(git, landed, base)));
    const placed = { draft: draftAgent(call, request, resolved, environment), hasLanded };
    drafts.set(kind, placed);
    return placed;
  };
}

function requestFor(flags: AgentRequest, agent: ExportedAgent): AgentRequest {
  const { permissions, allowed_tools, ...others } = agent.settings;
  const outward = extraApprovals(allowed_tools, null);
  const harmless = { ...others, allowed_tools: allowed_tools?.filter((tool) => !outward.includes(tool)) };
  const carried = Object.entries(harmless).flatMap(([name, value]) => {
    const { flag, from } = SETTINGS[name as keyof Settings];
    // As a flag it would beat the caller's profile, which may allow less.
    return flags.profile !== undefined && from.profile ? [] : [[flag.name, value]];
  });
  const given = [["agent", agent.provider], ...carried, ...Object.entries(flags)];
  return Object.fromEntries(given.filter(([, value]) => value !== null && value !== undefined));
}

/**
 * The same place below this folder, which may be missing, or null if there is none. A link or a hidden folder would let
 * the file choose what the agent may write.
 */
export function samePlace(call: Call, { folder, is_outside }: ExportedAgent): string | null {
  if (is_outside || `/${folder}`.includes("/.")) return null;
  const place = join(workingDirectory(call, undefined), folder ?? "");
  return realPathOf(place) === place ? place : null;
}

function makeCwd(call: Call, given: string | undefined, agent: ExportedAgent): string {
  const here = workingDirectory(call, given);
  if (given !== undefined) return here;
  const place = samePlace(call, agent);
  if (place === null) {
    const was =
      agent.folder === null ? "outside the export's folder" : `in ${agent.folder}, which is hidden or a link,`;
    call.warn(`What worked ${was} now works in ${here}. --cwd names another.`);
    return here;
  }
  try {
    mkdirSync(place, { recursive: true });
    return place;
  } catch (thrown) {
    throw new OrcrError("invalid_input", `Can't create ${place}, where ${agent.path} worked: ${messageOf(thrown)}`, {
      hint: "Move what is in the way, or name another folder with --cwd.",
    });
  }
}

/** An agent that had a worktree gets one from the commit that has most of its work, among those that are here. */
async function worktreeFor(
  { warn }: Call,
  git: Git,
  flags: AgentRequest,
  { worktree }: ExportedAgent,
): Promise<Pick<AgentRequest, "worktree" | "base">> {
  if (worktree === null) return {};
  if (flags.base !== undefined) return { worktree: true };
  const hasCwd = async (commit: string): Promise<boolean> =>
    (await git.attempt(["cat-file", "-t", `${commit}^{commit}:./`])) === "tree";
  const { landed, base } = worktree;
  if (landed !== null && (await hasCwd(landed))) return { worktree: true, base: landed };
  if (await hasCwd(base)) return { worktree: true, base };
  if (await hasCwd("HEAD")) {
    warn(`The commit ${base} is not here, so worktrees that started from it start from HEAD.`);
    return { worktree: true };
  }
  warn(`No worktree can be made of ${git.cwd}, so agents that had one work in that folder itself.`);
  return {};
}

/** With the rights that a new agent would get, or with the mode that it had if that is lower. */
async function resolveFor(
  call: Call,
  request: AgentRequest,
  env: Environment,
  { settings: { permissions, persona } }: ExportedAgent,
): Promise<Resolved> {
  const usual = await resolveSettings(call, { ...request, worktree: false, base: undefined, setup: undefined }, env);
  const hadFewer = request.permissions === undefined && exceeds(usual.settings.permissions, permissions);
  const resolved = await resolveSettings(call, { ...request, ...(hadFewer && { permissions }) }, env);
  // A session may keep the instructions that it began with, so no profile replaces them.
  return { ...resolved, settings: { ...resolved.settings, persona } };
}

function warnOfLosses(
  { warn }: Call,
  flags: AgentRequest,
  agent: ExportedAgent,
  { settings, budgetUsd }: Resolved,
): void {
  const isDefault = (name: keyof Settings): boolean => isDeepStrictEqual(settings[name], SETTINGS[name].flag.default);
  const lost = [
    ...CARRIED_SETTINGS.filter(
      (name) => agent.settings[name] !== null && !isDeepStrictEqual(settings[name], agent.settings[name]),
    ),
    ...(agent.left_out as (keyof Settings)[]).filter(isDefault),
  ].filter((name) => flags[SETTINGS[name].flag.name] === undefined);
  const had: string[] = lost.map((name) =>
    name === "permissions" ? `${agent.settings.permissions} permissions` : name,
  );
  if (agent.had_budget && budgetUsd === null) had.push("max_budget_usd");
  if (had.length === 0) return;
  warn(
    `An import grants nothing by itself, so these are not as they were: ${had.join(", ")}. Its flags can give them.`,
  );
}
