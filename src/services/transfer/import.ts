import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { directoryOf, isWithin, joinPath, newPath } from "../../contract/path.js";
import type { Event } from "../../core/apply.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import { variablesOf } from "../../core/secrets/environment.js";
import { findOwner, ownerOf, placeWorktree } from "../../core/turns/worktree.js";
import { currentAgentView } from "../../core/views/agents.js";
import type { Environment } from "../../os/environment.js";
import { removeTree } from "../../os/files.js";
import { parseExact } from "../../os/json/exact.js";
import { waitForLock } from "../../os/locks/lock.js";
import type { Save } from "../../providers/shared/transfer.js";
import type { AgentRow } from "../../store/agents.js";
import { applyChanges } from "../changes/apply.js";
import { sourceOf } from "../logs/transcripts.js";
import type { Call } from "../runtime/call.js";
import { dispatch, preview } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { workingDirectory } from "../start/cwd.js";
import { type AgentRequest, pathTemplate } from "../start/draft.js";
import { keepBlobs } from "./blobs.js";
import { type ExportedAgent, versionsIn } from "./file.js";
import { checkSignal, withSessions } from "./sessions.js";
import { importDrafter, type Placed, samePlace } from "./settings.js";

export const importResult = resultKind("import", () => ({
  agents: z.array(agentSchema).describe("All that the file has."),
  imported: z.array(z.string()).describe("The ids of those that were not here already."),
}));

interface Request {
  flags: AgentRequest;
  env: Environment;
  apply: boolean;
}

/** An agent that has passed every check. */
interface Arrival {
  exported: ExportedAgent;
  event: Event<"ImportRequested">;
  saveSession(): Promise<void>;
}

/** Call it before the file is read, which such a caller might not be allowed to. */
export function requireMayImport({ runtime, caller }: Call): void {
  refuseInSandbox(runtime);
  requireUnconfined(caller, "import agents, which writes to a provider's own folder");
}

/** Checks all the agents, and then adds one at a time. If it is cut short, the same call again adds the rest. */
export async function importAgents(call: Call, all: ExportedAgent[], request: Request): ReportOf<typeof importResult> {
  const { runtime, signal } = call;
  using _lock = await waitForLock(runtime.home.lockFile("import"), signal);
  const pathOf = pathsFor(call, all, request.flags);
  const draft = importDrafter(call, request.flags, request.env);
  const changers = all.filter(({ turns }) => versionsIn(turns).length > 0);
  if (request.apply) for (const changer of changers) requirePlace(call, changer, request.flags.cwd);
  // An agent that has ended leaves its path to a later one, and to one that hasn't.
  const absent = all
    .filter((one) => !isHere(call, one))
    .sort((a, b) => Number(!a.end) - Number(!b.end) || a.created_at - b.created_at);
  const placed = new Map<string, Placed>();
  for (const exported of absent) placed.set(exported.id, await draft(exported));
  const share = worktreeSharer(call, all, placed);
  const arrivals: Arrival[] = [];
  for (const exported of absent) arrivals.push(await check(call, exported, share(exported), pathOf(exported)));
  for (const arrival of arrivals) await add(call, arrival);

  const rows = all.map(({ id }) => runtime.store.agents.get(id));
  const error = request.apply ? await applyChanges(call, rows) : null;
  if (!request.apply && changers.some(({ id }) => placed.has(id)))
    call.warn("No file was changed here. To make the changes that the agents made, import again with --apply.");
  const agents = all.map(({ id }) => currentAgentView(runtime, id));
  return { result: { agents, imported: absent.map(({ id }) => id) }, error };
}

/** Changes must not be made in a folder that only stands in for the agent's own. */
function requirePlace(call: Call, exported: ExportedAgent, cwd: string | undefined): void {
  if (samePlace(call, exported) !== null) return;
  const { store } = call.runtime;
  const agent = store.agents.find(exported.id);
  const isElsewhere = agent && !ownerOf(store, agent) && agent.settings.cwd !== workingDirectory(call, cwd);
  if (cwd !== undefined && !isElsewhere) return;
  const was =
    exported.folder === null ? "outside the export's folder" : `in ${exported.folder}, which is hidden or a link`;
  const first = agent ? `Delete it with \`orcr agent rm ${agent.id}\`. Then say` : "Say";
  throw new OrcrError("invalid_input", `${exported.path} worked ${was}, so its changes have no place here.`, {
    hint: `${first} where with --cwd. That moves all the file's agents, so export any others apart.`,
    details: { id: exported.id, path: exported.path },
  });
}

/** Of agents that shared a worktree, its owner gets the new one, or else the first. The others are moved into that. */
function worktreeSharer(
  { runtime: { store } }: Call,
  all: ExportedAgent[],
  placed: Map<string, Placed>,
): (agent: ExportedAgent) => Placed {
  const groupOf = ({ id, worktree }: ExportedAgent): string => worktree?.owner ?? id;
  const owners = new Map<string, string>();
  for (const one of all) if (one.id === groupOf(one) || !owners.has(groupOf(one))) owners.set(groupOf(one), one.id);
  return (agent) => {
    const own = placed.get(agent.id) as Placed;
    const { worktreeSource: source, ...draft } = own.draft;
    const id = owners.get(groupOf(agent)) as string;
    const shared = placed.get(id)?.draft.worktreeSource ?? findOwner(store, id)?.worktree;
    if (!source || id === agent.id || shared?.repository !== source.repository) return own;
    const { cwd } = placeWorktree({ id, path: agent.path }, source);
    return { ...own, draft: { ...draft, settings: { ...draft.settings, cwd } } };
  };
}

/** Whether the store has this agent, with all the file's turns. */
function isHere({ runtime: { store } }: Call, { id, turns }: ExportedAgent): boolean {
  const agent = store.agents.find(id);
  if (!agent) return false;
  const own = store.turns.allOf(id);
  if (turns.every(({ created_at }, at) => own[at]?.created_at === created_at)) return true;
  throw new OrcrError("invalid_state", `${agent.path} is here already, without some of the turns that the file has.`, {
    hint: `To replace it, kill it if it is live, delete it with \`orcr agent rm ${id}\`, and import again.`,
    details: { id, path: agent.path },
  });
}

/** `--name` or `--path` replaces the path of a single agent, and the directory that several have in common. */
function pathsFor({ caller }: Call, all: ExportedAgent[], flags: AgentRequest): (agent: ExportedAgent) => string {
  if ((flags.name ?? flags.path) === undefined) return ({ path }) => newPath(joinPath(caller.scope, path));
  const root = newPath(pathTemplate(caller, flags, ""));
  if (all.length === 1) return () => root;
  let common = directoryOf(all[0]?.path ?? "");
  while (!all.every(({ path }) => isWithin(directoryOf(path), common))) common = directoryOf(common);
  return ({ path }) => newPath(joinPath(root, path.slice(common.length).replace(/^\//, "")));
}

async function check(
  call: Call,
  exported: ExportedAgent,
  { draft, hasLanded }: Placed,
  path: string,
): Promise<Arrival> {
  const { runtime, caller, signal } = call;
  const { id, session, session_id, forked_session_id, reported_model, memo } = exported;
  await checkSignal(signal);
  const origin = { session_id, forked_session_id, reported_model, memo };
  const blueprint = { ...draft, id, path, template: path, origin };
  const turns = exported.turns.map(({ output_json, snapshot, ...turn }) => ({
    ...turn,
    output: parseExact(output_json),
    snapshot: snapshot && { ...snapshot, landed: snapshot.landed && hasLanded },
  }));
  const event = { type: "ImportRequested", caller, blueprint, history: { ...exported, turns } } as const;
  const agent = previewImport(call, { ...event, history: { ...event.history, events: [] } });
  if (!session) return { exported, event, saveSession: async () => {} };
  requireCapability(runtime, agent, "export", "carrying a session");
  const target = sourceOf(runtime, agent, variablesOf(draft.environment));
  const save = await withSessions(
    call,
    agent.provider,
    target,
    async (transfer, source): Promise<Save | undefined> => transfer.prepare?.(source, session),
  );
  const saveSession = (): Promise<void> =>
    withSessions(call, agent.provider, target, async (_, source) => save?.(source));
  return { exported, event, saveSession };
}

function previewImport({ runtime }: Call, event: Event<"ImportRequested">): AgentRow {
  try {
    return preview(runtime, event);
  } catch (thrown) {
    if (!(thrown instanceof OrcrError && thrown.failure.code === "path_in_use")) throw thrown;
    throw new OrcrError("path_in_use", `${thrown.message} Nothing was imported.`, {
      hint: "Give another with --path.",
      details: thrown.failure.details,
    });
  }
}

/** Its files come first, so that no agent is ever here without them. */
async function add({ runtime, signal }: Call, { exported, event, saveSession }: Arrival): Promise<void> {
  const { store, home } = runtime;
  await checkSignal(signal);
  try {
    await keepBlobs(runtime, exported);
    await saveSession();
    dispatch(runtime, event);
  } finally {
    if (!store.nodes.find(exported.id)) removeTree(home.changesDir(exported.id));
  }
}
