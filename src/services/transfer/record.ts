import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ROWS } from "../../config/settings.js";
import { isWithin, nameOf } from "../../contract/path.js";
import { withoutPlaces } from "../../core/keys/terms.js";
import { ownerOf } from "../../core/turns/worktree.js";
import { stringifyExact } from "../../os/exact-json.js";
import { isUnder, realPathOf } from "../../os/files.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { CARRIED_SETTINGS, type ExportedAgent } from "./file.js";

type Turn = Pick<ExportedAgent["turns"][number], "snapshot">;

/** What the store has of an agent, in the file's terms. The file's schema then drops the fields that don't travel. */
export function recordOf(call: Call, agent: AgentRow): { turns: Turn[] } & Record<string, unknown> {
  const { store } = call.runtime;
  const turns = store.turns.allOf(agent.id);
  const worktree = ownerOf(store, agent)?.worktree;
  const { cwd } = agent.settings;
  const place = worktree ? join(worktree.checkout ?? call.cwd(), relative(worktree.path, cwd)) : cwd;
  const here = realPathOf(call.cwd());
  const unread = store.inputs.unread(agent.id).length;
  if (unread > 0) call.warn(`The unread mail of ${agent.path} is not exported.`);
  return {
    ...agent,
    path: withinScope(call, agent.path) || nameOf(agent.path),
    folder: (isUnder(place, here) && relative(here, place)) || null,
    // What has been landed is part of that commit.
    worktree: worktree ? { base: worktree.landed?.commit ?? worktree.base } : null,
    left_out: leftOut(agent),
    end: agent.status === "lost" ? "lost" : agent.exit_reason,
    turns: turns.map((turn) => turnOf(store, turn)),
    keys: keysOf(call, agent, turns),
    events: store.events.ofAgent(agent.id).map((event) => ({ ...event, at: Date.parse(event.at) })),
  };
}

function turnOf({ snapshots }: StoreReader, turn: TurnRow): Turn & Record<string, unknown> {
  return {
    ...turn,
    ...(turn.status === "blocked" && { status: "interrupted", ended_at: turn.stopped_at }),
    output_json: stringifyExact(turn.output),
    is_member: turn.team_id !== null,
    snapshot: snapshots.find(turn.id),
  };
}

function keysOf(call: Call, agent: AgentRow, turns: TurnRow[]): object[] {
  const { keys, inputs } = call.runtime.store;
  const numberOf = (id: number | null): number | null => turns.find((turn) => turn.id === id)?.number ?? null;
  return keys.givenFor(agent.id).flatMap(({ key, request, terms, turn_id, input_id, ...row }) => {
    const [scope, input] = [withinScope(call, row.scope), inputs.find(input_id)];
    if (scope === null || input?.state === "pending") return [];
    if (terms === null) {
      call.warn(`The key "${key}" is from orcr 0.1.0, and works only in its own folder, so it is not exported.`);
      return [];
    }
    const inTurn = input && { ...input, turn_number: numberOf(input.turn_id) };
    return { scope, key, request, terms: withoutPlaces(terms), turn_number: numberOf(turn_id), input: inTurn };
  });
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
