import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { type Failure, OrcrError } from "../../contract/errors.js";
import { directoryOf, isWithin, joinPath, newPath } from "../../contract/path.js";
import type { Event } from "../../core/apply.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import type { Environment } from "../../os/environment.js";
import { parseExact } from "../../os/exact-json.js";
import { removeTree } from "../../os/files.js";
import { waitForLock } from "../../os/lock.js";
import type { Save } from "../../providers/shared/transfer.js";
import type { AgentRow } from "../../store/agents.js";
import { applyChanges } from "../changes/apply.js";
import { sourceOf } from "../logs/transcripts.js";
import type { Call } from "../runtime/call.js";
import { dispatch, preview } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { type AgentRequest, type Draft, pathTemplate } from "../start/draft.js";
import { currentAgentView } from "../views/agents.js";
import { keepBlobs } from "./blobs.js";
import { type ExportedAgent, versionsIn } from "./file.js";
import { heed, withSessions } from "./sessions.js";
import { importDrafter } from "./settings.js";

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
  // An agent that has ended leaves its path to one that hasn't.
  const absent = all.filter((one) => !isHere(call, one)).sort((a, b) => Number(!a.end) - Number(!b.end));
  const arrivals: Arrival[] = [];
  for (const exported of absent) arrivals.push(await check(call, exported, await draft(exported), pathOf(exported)));
  for (const arrival of arrivals) await add(call, arrival);

  let error: Failure | null = null;
  const changers = all
    .filter(({ turns }) => versionsIn(turns).length > 0)
    .map(({ id }) => runtime.store.agents.get(id));
  if (request.apply) error = await applyAll(call, changers);
  else if (changers.some(({ id }) => absent.some((one) => one.id === id)))
    call.warn("No file was changed here. To make the changes that the agents made, import again with --apply.");
  const agents = all.map(({ id }) => currentAgentView(runtime, id));
  return { result: { agents, imported: absent.map(({ id }) => id) }, error };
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

async function check(call: Call, exported: ExportedAgent, draft: Draft, path: string): Promise<Arrival> {
  const { runtime, caller, signal } = call;
  const { id, session, session_id, forked_session_id, reported_model, memo } = exported;
  await heed(signal);
  const origin = { session_id, forked_session_id, reported_model, memo };
  const blueprint = { ...draft, id, path, template: path, origin };
  const turns = exported.turns.map(({ output_json, ...turn }) => ({ ...turn, output: parseExact(output_json) }));
  const event = { type: "ImportRequested", caller, blueprint, history: { ...exported, turns } } as const;
  const agent = previewImport(call, { ...event, history: { ...event.history, events: [] } });
  if (!session) return { exported, event, saveSession: async () => {} };
  requireCapability(runtime, agent, "export", "carrying a session");
  const target = sourceOf(runtime, agent, { ...draft.environment.inherited, ...draft.environment.explicit });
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
  await heed(signal);
  try {
    await keepBlobs(runtime, exported);
    await saveSession();
    dispatch(runtime, event);
  } finally {
    if (!store.nodes.find(exported.id)) removeTree(home.changesDir(exported.id));
  }
}

/** Gives the first refusal. The other agents' changes are made all the same. */
async function applyAll(call: Call, agents: AgentRow[]): Promise<Failure | null> {
  let first: Failure | null = null;
  for (const agent of agents) {
    try {
      await applyChanges(call, agent);
    } catch (thrown) {
      if (!(thrown instanceof OrcrError) || call.signal.aborted) throw thrown;
      if (first) call.warn(thrown.message);
      first ??= thrown.failure;
    }
  }
  return first;
}
