import { randomUUID } from "node:crypto";
import { type Flags, pickSettings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import { absolutePath, joinPath, newPath, RANDOM_CHARS, SEGMENT_CHARS } from "../../contract/path.js";
import type { Blueprint, Resolved } from "../../core/requests/create-agent.js";
import type { TurnRequest } from "../../core/requests/start.js";
import type { Caller } from "../../core/rights/caller.js";
import {
  requireCapability,
  requireFit,
  requirePrice,
  requireSettingsSupported,
  type Subject,
  unsupported,
} from "../../core/rights/support.js";
import type { SavedEnvironment } from "../../core/secrets/environment.js";
import type { AddedServers } from "../../core/secrets/mcp-servers.js";
import type { Environment } from "../../os/environment.js";
import { getProvider } from "../../providers/registry.js";
import { pasteProblem } from "../../sessions/pane/prompt-limits.js";
import type { Call } from "../runtime/call.js";
import { inheritedMcpServers } from "../runtime/caller.js";
import { makeHomeDirectory, type Runtime } from "../runtime/runtime.js";

const STEM_CHARS = SEGMENT_CHARS - "_".length - RANDOM_CHARS;

/** What a caller asks of a new agent. What it leaves out comes from the profile, the parent or config. */
export interface AgentRequest extends Flags {
  /** The servers that `mcpConfig` names. */
  mcpServers?: AddedServers;
  /** A budget that it shares with others, as in a fan-out. */
  sharedBudgetId?: string;
}

/** A turn's request, with what only the calling verb needs. */
export interface TurnCall extends TurnRequest {
  env: Environment;
  key: string | null;
  workItem: number | null;
  /** Whether the caller waits for it. That wait begins as the turn is queued, so the turn can't end first. */
  awaited: boolean;
  /** How long a replay may take to run its check again. */
  recheckMs?: number;
}

export type FirstPrompt = Pick<TurnCall, "prompt" | "raw" | "images">;

/** A blueprint, with the request that it was made from, before defaults were filled in. */
export interface Draft extends Blueprint {
  request: AgentRequest;
}

export function draftAgent(
  call: Call,
  request: AgentRequest,
  resolved: Resolved,
  environment: SavedEnvironment,
): Draft {
  const { caller, runtime } = call;
  if (!resolved.obstacle) {
    requireSettingsSupported(runtime, resolved);
    if (isBudgeted(caller, request, resolved.budgetUsd)) requirePrice(runtime, resolved);
    // Its own directory is made after the commit, when it is too late to refuse.
    makeHomeDirectory(runtime, runtime.home.path("data"));
  }
  const template = pathTemplate(caller, request, resolved.provider);
  return {
    ...resolved,
    id: randomUUID(),
    request,
    namedLimits: {
      ...pickSettings(
        { ...resolved.settings, max_budget_usd: resolved.budgetUsd },
        ({ flag, rules }) => rules.key === "replace" && request[flag.name] !== undefined,
      ),
      ...(request.fallback && { standbys: resolved.settings.standbys }),
    },
    template,
    path: newPath(template),
    environment,
    detached: request.detach ?? false,
    sharedBudgetId: request.sharedBudgetId ?? null,
    mcpServers: { ...inheritedMcpServers(call), ...request.mcpServers },
    origin: {},
  };
}

/** The absolute path that a request means, with `{rand}` still in it. */
export function pathTemplate(caller: Caller, { name, path }: { name?: string; path?: string }, stem: string): string {
  if (name !== undefined && path !== undefined) {
    throw new OrcrError("usage", "Give --name or --path, not both.", { hint: "The name is a path's last segment." });
  }
  if (name?.includes("/")) {
    throw new OrcrError("invalid_input", `The name "${name}" has a slash.`, { hint: "Use --path for a path." });
  }
  const template =
    path === undefined
      ? joinPath(caller.scope, name ?? `${stem.slice(0, STEM_CHARS)}_{rand}`)
      : absolutePath(path, caller);
  newPath(template);
  return template;
}

/** Whether a new agent's cost counts against a budget: its own, its team's or one above it. */
export function isBudgeted({ node }: Caller, { sharedBudgetId }: AgentRequest, ownUsd: number | null): boolean {
  return Boolean(ownUsd !== null || sharedBudgetId || node?.budget_ids.length);
}

/** Refuses a prompt that can't be pasted whole into the agent's pane. */
export function requirePastable(runtime: Runtime, subject: Subject, text: string): void {
  const pane = subject.host !== "headless" && getProvider(subject.provider, runtime.config).pane;
  const problem = pane && pasteProblem(text, pane);
  if (!problem) return;
  const hint = "Put the text in a file and name that in the prompt, or start the agent with --host headless.";
  throw unsupported(subject, `a prompt with ${problem}`, {}, hint);
}

/** Whether the host supports all that is asked of a new agent. */
export function suits(runtime: Runtime, subject: Subject, budgeted: boolean, first?: FirstPrompt): boolean {
  try {
    requireFit(runtime, subject, { budget: budgeted, images: Boolean(first?.images?.length) });
    if (first?.raw) requireCapability(runtime, subject, "raw", "--raw");
    requirePastable(runtime, subject, first?.prompt ?? "");
    return true;
  } catch (thrown) {
    if (thrown instanceof OrcrError) return false;
    throw thrown;
  }
}
