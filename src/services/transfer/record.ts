import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ROWS } from "../../config/settings.js";
import { isWithin, nameOf } from "../../contract/path.js";
import { interruptedFailure } from "../../core/failures/turn.js";
import { withoutPlaces } from "../../core/keys/terms.js";
import { ownerOf } from "../../core/turns/worktree.js";
import { isUnder, realPathOf } from "../../os/files.js";
import { stringifyExact } from "../../os/json/exact.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { type AgentRecord, CARRIED_SETTINGS } from "./file.js";

/** What the store has of an agent, in the file's terms. */
export function recordOf(call: Call, agent: AgentRow): AgentRecord {
  const { store } = call.runtime;
  const { id, provider, settings, created_at, session_id, forked_session_id, reported_model } = agent;
  const turns = store.turns.allOf(id);
  if (store.inputs.unread(id).length > 0) call.warn(`The unread mail of ${agent.path} is not exported.`);
  return {
    ...{ id, provider, created_at, session_id, forked_session_id, reported_model },
    path: withinScope(call, agent.path) || nameOf(agent.path),
    ...placeOf(call, agent),
    settings,
    left_out: leftOut(agent),
    had_budget: agent.budget_ids.length > 0,
    end: agent.status === "lost" ? "lost" : agent.exit_reason,
    memo: agent.memo as AgentRecord["memo"],
    turns: turns.map((turn) => turnOf(store, agent, turn)),
    keys: keysOf(call, agent, turns),
    events: store.events.ofAgent(id).map((event) => ({ ...event, at: Date.parse(event.at) })),
  };
}

function placeOf(call: Call, agent: AgentRow): Pick<AgentRecord, "folder" | "is_outside" | "worktree"> {
  const here = realPathOf(call.cwd());
  const within = (place: string): Pick<AgentRecord, "folder" | "is_outside"> =>
    isUnder(place, here) ? { folder: relative(here, place) || null } : { folder: null, is_outside: true };
  const owner = ownerOf(call.runtime.store, agent);
  if (!owner) return { ...within(agent.settings.cwd), worktree: null };
  const { checkout, path, base, landed } = owner.worktree;
  return {
    ...within(join(checkout ?? here, relative(path, agent.settings.cwd))),
    worktree: { base, landed: landed?.commit ?? null, owner: owner.id === agent.id ? null : owner.id },
  };
}

/** A blocked turn travels as one that was cut short, so its key redoes it. */
function turnOf({ snapshots }: StoreReader, agent: AgentRow, turn: TurnRow): AgentRecord["turns"][number] {
  const { status, error, ended_at, stopped_at, created_at } = turn;
  const isOpen = status === "blocked" || status === "queued" || status === "running";
  return {
    ...turn,
    ...(isOpen ? { status: "interrupted", error: error ?? interruptedFailure(agent) } : { status }),
    ended_at: ended_at ?? stopped_at ?? created_at,
    output_json: stringifyExact(turn.output),
    is_member: turn.team_id !== null,
    snapshot: snapshots.find(turn.id),
  };
}

function keysOf(call: Call, agent: AgentRow, turns: TurnRow[]): AgentRecord["keys"] {
  const { keys, inputs } = call.runtime.store;
  const numberOf = (id: number | null): number | null => turns.find((turn) => turn.id === id)?.number ?? null;
  return keys.givenFor(agent.id).flatMap(({ key, request, terms, turn_id, input_id, ...row }) => {
    const [scope, input] = [withinScope(call, row.scope), inputs.find(input_id)];
    if (scope === null || input?.state === "pending") return [];
    if (terms === null) {
      call.warn(`The key "${key}" is from orcr 0.1.0, and works only in its own folder, so it is not exported.`);
      return [];
    }
    warnOfRunScope(call, agent, row.scope);
    // Only mail and answers take keys.
    const inTurn = (input && {
      ...input,
      turn_number: numberOf(input.turn_id),
    }) as AgentRecord["keys"][number]["input"];
    return { scope, key, request, terms: withoutPlaces(terms), turn_number: numberOf(turn_id), input: inTurn };
  });
}

/** Each run has a new path, and so a new scope for its keys. Only an export from within it leaves that path out. */
function warnOfRunScope(call: Call, agent: AgentRow, scope: string): void {
  const run = call.runtime.store.nodes
    .ancestorsOf(agent)
    .find(({ kind, path }) => kind === "run" && isWithin(scope, path) && withinScope(call, path));
  if (!run) return;
  call.warn(
    `The keys that were used in ${run.path} replay in no other run. For that, export and import from the workflow's own command.`,
  );
}

/** A path as the caller would write it, or null if it lies outside the caller's scope. */
function withinScope({ caller: { scope } }: Call, path: string): string | null {
  return isWithin(path, scope) ? path.slice(scope.length).replace(/^\//, "") : null;
}

function leftOut({ settings }: AgentRow): string[] {
  const carried: string[] = [...CARRIED_SETTINGS, "cwd"];
  const others = ROWS.filter(([name, { rules }]) => rules.stored && !carried.includes(name));
  return others.flatMap(([name, { flag }]) => (isDeepStrictEqual(settings[name], flag.default) ? [] : name));
}
