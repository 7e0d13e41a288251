import type { Event } from "../../core/apply.js";
import { askedOfHook } from "../../core/hooks/hooks.js";
import { keyFor, lookUpKey } from "../../core/keys/keys.js";
import { needsRecovery, newestReached } from "../../core/keys/replay.js";
import type { Reply } from "../../core/requests/answer.js";
import type { Assignee, Order, Started } from "../../core/requests/start.js";
import { requireMayRaw, requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability, type Subject } from "../../core/rights/support.js";
import { variablesOf } from "../../core/secrets/environment.js";
import type { AgentRow } from "../../store/agents.js";
import { checkReplays } from "../changes/replays.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass, readMcpConfigs, reopeningOf, requireMayDirect } from "../runtime/caller.js";
import { dispatch } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { dismissSpareRunner } from "../runtime/spare-runner.js";
import { openWait } from "../waits/watch.js";
import { type AgentRequest, type Draft, draftAgent, requirePastable, type TurnCall } from "./draft.js";
import { resolveSettings } from "./settings.js";
import { resolveStandbys } from "./standbys.js";
import { keyOfTurn } from "./turn-key.js";

export async function startAgent(call: Call, agent: AgentRequest, turn: TurnCall): Promise<Started> {
  refuseInSandbox(call.runtime);
  const environment = environmentToPass(call, turn.env);
  const resolved = await resolveSettings(call, agent, variablesOf(environment), turn);
  return requestTurn(call, { blueprint: draftAgent(call, agent, resolved, environment) }, turn);
}

export async function resumeAgent(
  call: Call,
  agent: AgentRow,
  turn: TurnCall,
  recover: boolean,
  fallback?: string[],
): Promise<Started> {
  if (agent.session_id !== null) requireCapability(call.runtime, agent, "resume", "a follow-up turn");
  const assignee = { agent, recover, ...reopeningOf(call, agent, turn.env) };
  if (!fallback) return requestTurn(call, assignee, turn);
  const needs = { env: variablesOf(assignee.environment), budgeted: agent.budget_ids.length > 0, first: turn };
  const standbys = await resolveStandbys(call, { ...agent, settings: { ...agent.settings, fallback } }, needs);
  return requestTurn(call, { ...assignee, fallback: { fallback, standbys } }, turn);
}

/** A check lasts for one turn. Work that never passed it would otherwise look finished once a follow-up completes. */
export function warnOfDroppedCheck({ runtime, caller, warn }: Call, agent: AgentRow, { options }: TurnCall): void {
  const last = newestReached(runtime.store, caller, agent.id);
  if (last?.error && last.options.check !== null && options.check === null)
    warn(
      `The last turn of ${agent.path} did not pass its --check, and this one has none. Give it again, here or to \`agent land\`.`,
    );
}

async function requestTurn(call: Call, assignee: Assignee<Draft>, turn: TurnCall): Promise<Started> {
  const started = dispatch(call.runtime, await turnRequested(call, assignee, turn));
  dismissSpareRunner();
  await checkReplays(call, [started]);
  return started;
}

export function answerAgent(
  call: Call,
  agent: AgentRow,
  reply: Reply,
  { key: given, awaited }: Pick<TurnCall, "key" | "awaited">,
): Started {
  const { caller, runtime } = call;
  requireMayDirect(call, agent.settings);
  if (reply.allow) requireUnconfined(caller, "approve what goes beyond them");
  const reopening = { ...reopeningOf(call, agent), recover: true };
  const key = keyFor(runtime.store, caller, given, {
    named: { verb: "answer", target: agent.id, answer: reply },
    inVersion010: () => ({ request: ["answer", agent.id, reply] }),
    step: ["answer", agent.path, reply],
  });
  const seen = askedOfHook(call.env, agent.id) ?? runtime.store.turns.openOf(agent.id);
  const wait = awaited ? openWait(call).wait : null;
  return dispatch(runtime, { type: "AnswerGiven", caller, agent, reply, seen, reopening, key, wait });
}

/** The event that starts one turn, once its checks have passed. */
export async function turnRequested(
  call: Call,
  assignee: Assignee<Draft>,
  request: TurnCall,
): Promise<Event<"TurnRequested">> {
  const [order] = (await prepareOrders(call, [{ assignee, request }], 1)) as [Order];
  const wait = request.awaited ? openWait(call).wait : null;
  return { type: "TurnRequested", caller: call.caller, order, workItem: request.workItem, wait };
}

/** Validates the requests and works out their keys. A replayed turn's `--check` is run again, `concurrency` at a time. */
export async function prepareOrders(
  call: Call,
  requests: { assignee: Assignee<Draft>; request: TurnCall }[],
  concurrency: number | null,
): Promise<Order[]> {
  const { store } = call.runtime;
  for (const { assignee, request } of requests)
    requireAllowed(call, "agent" in assignee ? assignee.agent : assignee.blueprint, request);
  const keyed = requests.map(({ assignee, request }) => ({
    assignee,
    request,
    key: keyOfTurn(call, assignee, request),
  }));
  // A run's steps are not checked again: later steps may have changed the files, and it must replay the same way.
  const replays = keyed.flatMap(({ key, assignee, request }) => {
    const { environment } = "agent" in assignee ? assignee : assignee.blueprint;
    return key?.runId === null && request.options.check !== null ? { key, request, environment } : [];
  });
  const misses = replays.length > 0 ? await (await import("./recheck.js")).recheck(call, replays, concurrency) : null;
  if (misses?.size) call.warn("A turn that the key stood for no longer passed its check, so it can't be replayed.");
  return keyed.map(({ assignee, request, key }) => {
    const miss = (key && misses?.get(key)) ?? undefined;
    const earlier = store.turns.find(lookUpKey(store, key)?.turn_id ?? null);
    // If the key's turn went wrong, its agent is reopened in place of a new one. A replay directs no agent.
    const agent = "agent" in assignee ? assignee.agent : store.agents.find(earlier?.agent_id ?? null);
    if (agent && (!earlier || miss || needsRecovery(store, call.caller, earlier)))
      requireMayDirect(call, agent.settings);
    if ("agent" in assignee) return { assignee, request, key, miss };
    const mcpConfigs = earlier ? readMcpConfigs(store, earlier.agent_id) : {};
    return { assignee: { ...assignee, mcpConfigs }, request, key, miss };
  });
}

function requireAllowed({ runtime, caller }: Call, subject: Subject, { raw, prompt, images, options }: TurnCall): void {
  if (images?.length) requireCapability(runtime, subject, "image", "--image");
  if (raw) requireMayRaw(runtime, caller, subject);
  requirePastable(runtime, subject, prompt);
  if (options.check !== null) requireUnconfined(caller, "run a --check command");
}
