import { existsSync } from "node:fs";
import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { isPattern } from "../../contract/path.js";
import { describeIssue } from "../../contract/zod.js";
import { requireAtRest } from "../../core/changes/at-rest.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { can, unsupported } from "../../core/rights/support.js";
import { currentAgentView } from "../../core/views/agents.js";
import { isFile, realPathOf, writePrivateFile } from "../../os/files.js";
import { Tail } from "../../os/streams/tail.js";
import { getProvider } from "../../providers/registry.js";
import { exportTooLarge, type SessionFile } from "../../providers/shared/transfer.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import { lastResponse, sourceOf } from "../logs/transcripts.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { resolveTargets, targetFilter, targetMatcher } from "../targets/agents.js";
import { processesGone } from "../waits/processes-gone.js";
import { readBlobs } from "./blobs.js";
import { type ExportedAgent, exportedAgentSchema, FORMAT, formatExport } from "./file.js";
import { recordOf } from "./record.js";
import { requireNoSecret } from "./secrets.js";
import { checkSignal, withSessions } from "./sessions.js";

export const exportResult = resultKind("export", () => ({
  file: z.string(),
  bytes: z.number().int(),
  agents: z.array(agentSchema),
}));

interface Request {
  targets: string[];
  /** Absolute. */
  file: string;
  withSession: boolean;
}

/** Writes the agents to one file, or writes nothing. */
export async function exportAgents(
  call: Call,
  { targets, withSession, ...given }: Request,
): ReportOf<typeof exportResult> {
  const { runtime } = call;
  refuseInSandbox(runtime);
  requireUnconfined(call.caller, "export agents, whose sessions are not redacted");
  const file = realPathOf(given.file);
  writing(file, () => requireReplaceable(file));
  const agents = agentsFor(call, targets);
  for (const agent of agents) {
    if (agent.successor_id !== null) throw givenUp(agent);
    requireStopped(runtime.store, agent);
    if (withSession && agent.session_id !== null && !can(runtime, agent, "export")) {
      const hint = "With --without-session its turns can still be replayed and read elsewhere, but not resumed.";
      throw unsupported(agent, "carrying a session", { capability: "export" }, hint);
    }
  }
  for (const { id, status } of agents)
    if (status === "blocked") dispatch(runtime, { type: "ExportRequested", agentId: id });
  const ids = agents.map(({ id }) => id);
  // A provider writes the end of its conversation as it exits, and only then are its changes measured.
  await processesGone(runtime, ids);
  const parts: string[] = [];
  let bytes = formatExport([]).length;
  for (const id of ids) {
    await checkSignal(call.signal);
    const part = stringify(await exportAgent(call, id, withSession));
    bytes += Buffer.byteLength(`${part},\n`);
    if (bytes > LIMITS.export_bytes) throw exportTooLarge("this one");
    parts.push(part);
  }
  const text = formatExport(parts);
  writing(file, () => writePrivateFile(file, text));
  return { result: { file, bytes: Buffer.byteLength(text), agents: ids.map((id) => currentAgentView(runtime, id)) } };
}

/** A pattern means the newest agent at each path. Here it also means the earlier ones that still hold a key. */
function agentsFor(call: Call, targets: string[]): AgentRow[] {
  const { agents, keys, nodes } = call.runtime.store;
  const named = resolveTargets(call, targets);
  const earlier = targets
    .filter(isPattern)
    .flatMap((pattern) => nodes.passing(targetFilter(call, pattern)).filter(targetMatcher(call, pattern)))
    .flatMap(({ id }) => agents.find(id) ?? [])
    .filter(({ id, ended_at, successor_id }) => ended_at !== null && !successor_id && keys.givenFor(id).length > 0);
  return [...new Map([...named, ...earlier].map((agent) => [agent.id, agent])).values()];
}

async function exportAgent(call: Call, id: string, withSession: boolean): Promise<ExportedAgent> {
  const { store } = call.runtime;
  const { agent, record } = store.db.snapshot(() => {
    const agent = store.agents.get(id);
    requireStopped(store, agent);
    if (store.attempts.openOf(id)) throw movedOn(agent);
    return { agent, record: recordOf(call, agent) };
  });
  const blobs = await readBlobs(call.runtime, id, record.turns);
  const session = withSession && agent.session_id !== null ? await readSession(call, agent) : null;
  if (store.attempts.openOf(id) || store.turns.summariesOf(id).length > record.turns.length) throw movedOn(agent);
  const parsed = exportedAgentSchema.safeParse({ ...record, blobs, session });
  if (!parsed.success) throw unfit(agent, parsed.error.issues[0] as z.ZodIssue);
  requireNoSecret(call, agent, parsed.data);
  return parsed.data;
}

async function readSession(call: Call, agent: AgentRow): Promise<SessionFile[] | null> {
  const { runtime, env } = call;
  // A TUI stays open, and writes its answer a moment after the turn has ended.
  if (runtime.store.panes.of(agent.id) && runtime.store.turns.newestOf(agent.id)?.status === "completed")
    await lastResponse(call, agent);
  const files = await withSessions(call, agent.provider, sourceOf(runtime, agent, env), async (transfer, source) =>
    transfer.read?.(source),
  );
  if (files?.every(({ text }) => text !== "")) return files;
  const lack = `${agent.provider} no longer has the session of ${agent.path}, so it can be replayed but not resumed.`;
  call.warn([lack, getProvider(agent.provider, runtime.config).retention].join(" ").trim());
  return null;
}

function requireStopped(store: StoreReader, agent: AgentRow): void {
  if (agent.status !== "blocked") requireAtRest(store, agent);
}

function givenUp({ id, path, provider, successor_id }: AgentRow): OrcrError {
  return new OrcrError("invalid_state", `${id} is only the session that ${path} gave up on ${provider}.`, {
    hint: `Export the agent that went on: ${successor_id}`,
  });
}

/** What no import would take is refused now, while the agent is still here. */
function unfit({ path }: AgentRow, issue: z.ZodIssue): OrcrError {
  const message = `${path} has what an export can't hold: ${issue.path.join(".")}: ${describeIssue(issue)}.`;
  return new OrcrError("unsupported", message, { hint: "Export the other agents without it." });
}

function movedOn({ path }: AgentRow): OrcrError {
  return new OrcrError("invalid_state", `${path} is at work again, so nothing was exported.`, {
    hint: `Let it finish with \`orcr agent wait /${path}\`, or stop it with \`orcr agent interrupt /${path}\`.`,
    retryable: true,
  });
}

function stringify(agent: ExportedAgent): string {
  try {
    return JSON.stringify(agent);
  } catch (thrown) {
    throw thrown instanceof RangeError ? exportTooLarge(agent.path) : thrown;
  }
}

/** A slip of the hand must not cost the user a file, so only an export or an empty file is replaced. */
function requireReplaceable(file: string): void {
  if (!existsSync(file)) return;
  const start = isFile(file) ? new Tail(file).read(0, 100).toString() : null;
  if (start === "" || start?.includes(FORMAT)) return;
  throw new OrcrError("invalid_input", `${file} exists, and is not an earlier export.`, {
    hint: "Give --out the name of a new file.",
  });
}

function writing(file: string, work: () => void): void {
  try {
    work();
  } catch (thrown) {
    if (thrown instanceof OrcrError) throw thrown;
    throw new OrcrError("invalid_input", `Can't write ${file}: ${messageOf(thrown)}`, { hint: "Give another --out." });
  }
}
