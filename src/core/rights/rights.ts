import { OWN_SERVER } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import { isWithin } from "../../contract/path.js";
import { mayEdit, PERMISSIONS, type Permissions } from "../../contract/vocabulary.js";
import { isUnder } from "../../os/files.js";
import type { AgentRow, AgentSettings } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import type { ReadContext } from "../transaction/tx.js";
import { narrow } from "./access.js";
import type { Caller } from "./caller.js";
import { isAboveCaller, nearestAgent } from "./lineage.js";
import { requireCapability, type Subject } from "./support.js";

// An agent below `bypass` is confined. These checks keep it from having orcr do what it couldn't do itself.

/** Web and MCP tools, which no sandbox limits. orcr's own MCP tools are left out, since they check their caller. */
const OUTWARD_TOOL = new RegExp(`^(web|mcp__(?!${OWN_SERVER}(__|$)))`, "i");

export function exceeds(permissions: Permissions, limit: Permissions): boolean {
  return !(mayEdit(permissions) && mayEdit(limit)) && PERMISSIONS.indexOf(permissions) > PERMISSIONS.indexOf(limit);
}

export function lesser(a: Permissions, b: Permissions): Permissions {
  return exceeds(a, b) ? b : a;
}

/** The tools that the list `wanted` would approve and `held` does not. */
export function extraApprovals(wanted: string[] | null | undefined, held: string[] | null | undefined): string[] {
  const isHeld = (tool: string): boolean => held?.some((name) => `${tool}__`.startsWith(`${name}__`)) ?? false;
  return (wanted ?? []).filter((tool) => OUTWARD_TOOL.test(tool) && !isHeld(tool));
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

/** Refuses what would make a real provider start for a caller that means to spend nothing. `action` completes "can't …". */
export function refuseUnderScript({ mockScript }: Caller, action: string): void {
  if (mockScript === undefined) return;
  throw new OrcrError("not_permitted", `Under ORCR_MOCK_SCRIPT no real provider may start, so orcr can't ${action}.`, {
    hint: "Unset ORCR_MOCK_SCRIPT for this call, or give the trial an ORCR_HOME of its own.",
    details: { mock_script: mockScript },
  });
}

/** The cwds of its descendants that have a worktree. They count as its own folders. */
export function worktreeFolders(store: StoreReader, { id }: AgentRow): string[] {
  return store.agents.descendantsOf(id).flatMap(({ worktree, settings }) => (worktree ? [settings.cwd] : []));
}

/** Refuses a confined caller that would start, prompt, answer or change an agent with more rights than its own. */
export function requireMayGrant(store: StoreReader, caller: Caller, settings: AgentSettings): void {
  const { permissions, cwd, allowed_tools, mcp_servers, trust_project } = settings;
  const agent = confined(caller);
  if (!agent) return;
  const own = agent.settings;
  if (exceeds(permissions, own.permissions)) throw refusal(agent, `direct an agent that has ${permissions}`);
  const homes = cwd === own.cwd ? [cwd] : [own.cwd, ...worktreeFolders(store, agent)];
  if (![...homes, ...own.add_dirs].some((folder) => isUnder(cwd, folder)))
    throw refusal(agent, `direct an agent in ${cwd}, outside its own cwd`);
  const [wider] = narrow(settings, own).beyond;
  if (wider) throw refusal(agent, `direct an agent that has ${wider}, which it was not given itself`);
  if (trust_project && !(own.trust_project && homes.includes(cwd)))
    throw refusal(agent, `direct an agent that loads the settings in ${cwd}`);
  const server = mcp_servers.find((name) => !own.mcp_servers.includes(name));
  if (server) throw refusal(agent, `direct an agent that has the MCP server ${server}, which it lacks itself`);
  const [tool] = extraApprovals(allowed_tools, own.allowed_tools);
  if (tool) throw refusal(agent, `direct an agent that is allowed ${tool}, which it is not allowed itself`);
}

/** Refuses a confined caller that would do that to anything but its own descendants. */
export function requireOwnDescendant(
  store: StoreReader,
  caller: Caller,
  target: NodeRow,
  action = "stop or delete",
): void {
  const agent = confined(caller);
  if (!agent || store.nodes.ancestorsOf(target).some(({ id }) => id === agent.id)) return;
  throw refusal(agent, `${action} ${target.path}, which is not its own descendant`);
}

export function requireMayRaw(context: ReadContext, caller: Caller, subject: Subject): void {
  requireUnconfined(caller, "run a provider's own commands with --raw");
  requireCapability(context, subject, "raw", "--raw");
}

export function requireMayStart({ agent }: Caller): void {
  if (agent?.settings.permissions === "plan") throw refusal(agent, "start agents");
}

/** Refuses a child with more rights than the agent above it has now, which may be fewer than at the first check. */
export function requireWithinParent(store: StoreReader, parent: NodeRow | null, permissions: Permissions): void {
  const above = nearestAgent(store, parent);
  if (above?.settings.permissions === "plan") throw refusal(above, "start agents");
  if (above && exceeds(permissions, above.settings.permissions))
    throw refusal(above, `have a descendant with ${permissions}`);
}

/** Refuses a confined caller a path inside a node's data directory, where a sandbox could change the child's files. */
export function requireOutsideData(store: StoreReader, caller: Caller, path: string): void {
  const owners = path.split("/").flatMap((segment) => store.nodes.find(segment) ?? []);
  const owner = owners.find((node) => isWithin(path, `${node.path}/${node.id}`));
  if (owner) requireUnconfined(caller, `put an agent inside the data directory of ${owner.path}`);
}

/** Whether the agent loads the project's own settings. Those can name programs, which run outside any sandbox. */
export function loadsProject({ permissions, trust_project }: AgentSettings): boolean {
  return permissions === "bypass" || trust_project;
}

function refusal({ path, settings }: AgentRow, action: string): OrcrError {
  return new OrcrError("not_permitted", `${path} has ${settings.permissions} permissions, so it can't ${action}.`, {
    hint: "Ask a caller with more rights to do it: say so in your answer, or use `orcr agent send` to an ancestor or main.",
    details: { permissions: settings.permissions },
  });
}

/** Refuses to stop the caller itself or an ancestor, since the verb would be stopped too and could report nothing. */
export function requireMayStop(store: StoreReader, caller: Caller, target: AgentRow): void {
  if (target.id === caller.node?.id || isAboveCaller(store, caller, target.id)) {
    throw new OrcrError(
      "not_permitted",
      `${caller.address} can't stop ${target.path}: itself, or one of its ancestors.`,
      {
        hint: "To stop, end your turn. To have an ancestor stop, send it a message.",
      },
    );
  }
  requireOwnDescendant(store, caller, target);
}
