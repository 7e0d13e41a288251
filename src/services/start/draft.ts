import { randomUUID } from "node:crypto";
import { pickSettings } from "../../config/settings.js";
import type { Blueprint, Resolved } from "../../core/requests/create-agent.js";
import type { Reopening } from "../../core/requests/reopen.js";
import { requirePrice, requireSettingsSupported } from "../../core/rights/support.js";
import type { SavedEnvironment } from "../../core/secrets/environment.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { inheritedMcpServers } from "../runtime/caller-environment.js";
import type { AgentRequest } from "./request.js";
import { isBudgeted } from "./settings.js";

/** A blueprint, with the request that it was made from, before defaults were filled in. */
export interface Draft extends Blueprint {
  request: AgentRequest;
}

/** Who a turn is for: a new agent, or one that exists. */
export type Target = Draft | ({ agent: AgentRow } & Reopening);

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
  }
  const template = pathTemplate(caller, request, resolved.provider);
  return {
    ...resolved,
    id: randomUUID(),
    request,
    namedLimits: pickSettings(
      { ...resolved.settings, max_budget_usd: resolved.budgetUsd },
      ({ flag, rules }) => rules.key === "replace" && request[flag.name] !== undefined,
    ),
    template,
    path: newPath(template),
    environment,
    detached: request.detach ?? false,
    sharedBudgetId: request.sharedBudgetId ?? null,
    mcpServers: { ...inheritedMcpServers(call), ...request.mcpServers },
    origin: {},
  };
}

import { OrcrError } from "../../contract/errors.js";
import { absolutePath, joinPath, newPath, RANDOM_CHARS, SEGMENT_CHARS } from "../../contract/path.js";
import type { Caller } from "../../core/rights/caller.js";

const STEM_CHARS = SEGMENT_CHARS - "_".length - RANDOM_CHARS;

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
