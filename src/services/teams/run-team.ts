import { randomUUID } from "node:crypto";
import { z } from "zod/v3";
import { lazyObject } from "../../contract/envelope.js";
import { type Failure, toFailure } from "../../contract/errors.js";
import type { Turn } from "../../contract/turn.js";
import { sumUsage, usageSchema } from "../../contract/usage.js";
import type { TurnStatus } from "../../contract/vocabulary.js";
import { turnView } from "../../core/views/agents.js";
import { shellWords } from "../../os/shell.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { dispatchWhole } from "../runtime/slices.js";
import { matchTarget } from "../targets/agents.js";
import { acknowledge, cutShort, isReportable, waitFailure } from "../waits/report.js";
import { STOP_WAIT_MS } from "../waits/until.js";
import { Watch } from "../waits/watch.js";
import { startTeam, type TeamRequest } from "./start-team.js";

const totalsSchema = lazyObject(() => {
  const count = z.number().int();
  return {
    total: count,
    completed: count,
    failed: count.describe("Failed, timed out or lost."),
    blocked: count,
    stopped: count.describe("Interrupted or killed."),
    unfinished: count.describe("Still queued or running."),
  };
});
type Totals = z.infer<typeof totalsSchema>;

/** What the result of every team ends with. */
export const summarySchema = lazyObject(() => ({
  totals: totalsSchema,
  usage: usageSchema.describe("Of these turns."),
  replayed: z.boolean().describe("Whether --key found every turn, so that nothing new was started."),
}));

const COUNTED_AS: Record<TurnStatus, keyof Totals> = {
  queued: "unfinished",
  running: "unfinished",
  blocked: "blocked",
  completed: "completed",
  failed: "failed",
  timed_out: "failed",
  lost: "failed",
  interrupted: "stopped",
  killed: "stopped",
};

function totalsOf(statuses: TurnStatus[]): Totals {
  const totals = { total: statuses.length, completed: 0, failed: 0, blocked: 0, stopped: 0, unfinished: 0 };
  for (const status of statuses) totals[COUNTED_AS[status]]++;
  return totals;
}

/** Such as "7 of 12 completed, 1 failed". */
export function describeTotals({ total, completed, unfinished, ...others }: Totals): string {
  const rest = Object.entries(others).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return [`${completed} of ${total} completed`, ...rest].join(", ");
}

const PROGRESS_MS = 250;

interface Outcome {
  path: string;
  /** In the team's order. */
  turns: Turn[];
  summary: z.infer<typeof summarySchema>;
  /** Why the wait ended early, if it did. */
  cut: Failure | null;
  /** The first failure or question among the turns. */
  failure: Failure | null;
}

/** Starts a team, and waits until each member's turn has settled or blocked. A signal stops those that it started. */
export async function runTeam(call: Call, asked: TeamRequest, waitMs: number | null): Promise<Outcome> {
  const request = withKey(call, asked);
  const { path, members } = await startTeam(call, request);
  const { runtime, signal } = call;
  const { store } = runtime;
  const ids = members.map(({ turn }) => turn.id);
  const own = members.filter(({ replayed }) => !replayed).map(({ turn }) => turn.id);
  const agentIds = members.map(({ turn }) => turn.agent_id);
  const watch = new Watch(call, members[0]?.cursor).add(agentIds, { streamOnly: true });
  using _progress = showProgress(call, ids);
  const end = await watch.until(allStopped(store, ids), { waitMs, signal });
  if (end === "aborted") {
    const open = own.map((id) => store.turns.get(id)).filter((turn) => turn.ended_at === null);
    const nodes = open.map((turn) => store.nodes.get(turn.agent_id));
    await dispatchWhole(runtime, { type: "TaskRequested", task: { do: "call_off" }, nodes });
    await watch.until(allStopped(store, own), { waitMs: STOP_WAIT_MS });
  }
  const rows = store.db.snapshot(() => ids.map((id) => store.turns.get(id)));
  acknowledge(call, rows);
  const turns = store.db.snapshot(() => rows.map((row, index) => turnView(call, row, members[index])));
  const whyCutShort = (): Failure | null => {
    if (end === "aborted") return { ...toFailure(signal.reason), hint: `You can ${howToFinish(call, request)}` };
    return end === "done" || waitMs === 0 ? null : cutShort(call, end, waitMs, waitCommand(call, path, ids.length));
  };
  return {
    path,
    turns,
    summary: {
      totals: totalsOf(turns.map(({ status }) => status)),
      usage: sumUsage(turns.map(({ usage }) => usage)),
      replayed: turns.length > 0 && turns.every(({ replayed }) => replayed),
    },
    cut: whyCutShort(),
    failure: firstFailure(call, request, rows),
  };
}

/** Only a key leads back to a team that was stopped halfway, so one that has none gets one. A run's step has its own. */
function withKey({ caller }: Call, request: TeamRequest): TeamRequest {
  if (request.turn.key !== null || caller.node?.kind === "run") return request;
  return { ...request, turn: { ...request.turn, key: randomUUID() } };
}

/** Each look starts at the turn that the last one stopped at, so a long list costs no more than a short one. */
function allStopped(store: StoreReader, ids: number[]): () => boolean {
  const hasStopped = (id: number): boolean => isReportable(store.turns.get(id));
  let next = 0;
  return () => {
    while (next < ids.length && hasStopped(ids[next] as number)) next++;
    if (next < ids.length) return false;
    // One that blocked may have been answered since.
    next = ids.findIndex((id) => !hasStopped(id));
    return next === -1;
  };
}

/** An interrupted turn is usually the effect of another's failure, so it comes last. */
function firstFailure(call: Call, request: TeamRequest, turns: TurnRow[]): Failure | null {
  const troubled = turns.filter((turn) => turn.error ?? turn.blocked);
  const first = troubled.find((turn) => turn.status !== "interrupted") ?? troubled[0];
  const found = first && waitFailure(call, "done", [first], { waitMs: null, failBlocked: true });
  if (!found) return null;
  const { path, provider } = call.runtime.store.agents.get(first.agent_id);
  const message = found.message.includes(path) ? found.message : `At ${path}: ${found.message}`;
  return { ...found, message, hint: accountHint(call, request, provider, found) ?? found.hint };
}

/** A pattern serves a caller with no shell too, unless it would also match other agents in that directory. */
function waitCommand(call: Call, path: string, members: number): string {
  const isAlone = matchTarget(call, `/${path}/*`, { current: true }).length === members;
  return `orcr agent wait ${isAlone ? `'/${path}/*'` : `$(seq -f /${path}/%g 0 ${members - 1})`}`;
}

function howToFinish({ caller }: Call, { stem, turn }: TeamRequest): string {
  return caller.node?.kind === "run"
    ? `finish the rest with: orcr workflow resume /${caller.node.path}`
    : `finish the rest by repeating this \`orcr ${stem}\` with: --key ${shellWords(turn.key as string)}`;
}

/** A usage limit or a bad login stops every member, so the way on is to repeat the team, not to resume one of them. */
function accountHint(call: Call, request: TeamRequest, provider: string, { code }: Failure): string | null {
  const { runtime } = call;
  const again = howToFinish(call, request);
  if (code === "login_required") return `${runtime.provider(provider, runtime.config).loginHint} Then ${again}`;
  if (code !== "rate_limited") return null;
  return `Once the limit has lifted, or now if you add --fallback PROVIDER or --on-limit wait, ${again}`;
}

function showProgress({ progress, runtime }: Call, ids: number[]): Disposable | null {
  if (!progress) return null;
  const timer = setInterval(() => progress(describeTotals(totalsOf(runtime.store.teams.statusesOf(ids)))), PROGRESS_MS);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}
