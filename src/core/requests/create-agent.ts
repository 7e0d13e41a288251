import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { pickSettings, type Settings } from "../../config/settings.js";
import { newPath } from "../../contract/path.js";
import { makePrivateDirectory } from "../../os/files.js";
import type { Call } from "../../services/runtime/call.js";
import type { AgentRequest } from "../../services/start/request.js";
import { isBudgeted, type Resolved } from "../../services/start/settings.js";
import { placeWorktree } from "../../services/worktrees/plan.js";
import type { AgentRow } from "../../store/agents.js";
import { createBudget } from "../limits/budgets.js";
import { requireCallerLive } from "../rights/lineage.js";
import { requireOutsideData, requireWithinParent } from "../rights/rights.js";
import { requirePrice, requireSettingsSupported } from "../rights/support.js";
import { type SavedEnvironment, saveEnvironment } from "../secrets/environment.js";
import { type AddedServers, inheritedMcpServers, saveMcpServers } from "../secrets/mcp-servers.js";
import { inheritFingerprints } from "../secrets/redaction.js";
import type { Tx } from "../transaction/tx.js";
import { createNode, pathTemplate } from "./create-node.js";

/** A new agent that has passed every check which needs no transaction. */
export interface Blueprint extends Resolved {
  id: string;
  /** What was asked for, before defaults were filled in. */
  request: AgentRequest;
  /** The limits that the call named, which replace the agent's if the call turns out to be a retry. */
  namedLimits: Partial<Settings & { max_budget_usd: number | null }>;
  /** The path that was asked for, with `{rand}` still in it. */
  template: string;
  path: string;
  environment: SavedEnvironment;
  detached: boolean;
  sharedBudgetId: string | null;
  mcpServers: AddedServers;
  /** The agent that it is a fork of. */
  source?: AgentRow;
  /** What it has from the start: a copy of a session. */
  origin: Partial<Pick<AgentRow, "session_id" | "forked_session_id" | "memo">>;
  /** Makes `createAgent` throw `Rehearsed` once its checks have passed. */
  rehearsal?: true;
}

export class Rehearsed extends Error {}

export function draftAgent(
  call: Call,
  request: AgentRequest,
  resolved: Resolved,
  environment: SavedEnvironment,
): Blueprint {
  const { caller, runtime } = call;
  const { config } = runtime;
  if (!resolved.obstacle) {
    requireSettingsSupported(config, resolved);
    if (isBudgeted(caller, request, resolved.budgetUsd)) requirePrice(config, resolved);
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

/** The agent comes into being idle, and with no event: its first status is its caller's next step. */
export function createAgent(tx: Tx, { caller }: Call, blueprint: Blueprint): AgentRow {
  const { id, provider, host, settings, budgetUsd, sharedBudgetId, detached, worktreeSource } = blueprint;
  requireCallerLive(tx, caller.node);
  requireWithinParent(tx.store, caller.node, settings.permissions);
  const budgetIds = [sharedBudgetId, budgetUsd === null ? null : createBudget(tx, budgetUsd)].filter(
    (one) => one !== null,
  );
  // A generated path that happens to be taken is drawn again.
  const path = tx.store.nodes.liveAt(blueprint.path) ? newPath(blueprint.template) : blueprint.path;
  requireOutsideData(tx.store, caller, path);
  const node = createNode(tx, caller.node, { id, kind: "agent", path, detached, budgetIds });
  if (blueprint.rehearsal) throw new Rehearsed();
  const { worktree = null, cwd = settings.cwd } = worktreeSource ? placeWorktree(tx.home, node, worktreeSource) : {};
  const placed = { worktree, settings: { ...settings, cwd } };
  tx.store.agents.insert({ id, provider, host, status: "idle", ...placed, ...blueprint.origin });
  const dataDir = makePrivateDirectory(tx.home.dataDir(node));
  tx.undos.push(() => rmSync(dataDir, { recursive: true, force: true }));
  saveEnvironment(tx, id, blueprint.environment);
  saveMcpServers(tx, id, blueprint.mcpServers);
  if (blueprint.source) inheritFingerprints(tx, blueprint.source.id, id);
  return tx.store.agents.get(id);
}
