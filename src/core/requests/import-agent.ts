import { OrcrError } from "../../contract/errors.js";
import type { EventBody } from "../../contract/event.js";
import { joinPath } from "../../contract/path.js";
import type { ExitReason } from "../../contract/vocabulary.js";
import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { Terms } from "../../store/keys.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import { NO_TEAM } from "../../store/teams.js";
import type { TurnRow } from "../../store/turns.js";
import { movedTo } from "../keys/terms.js";
import type { Caller } from "../rights/caller.js";
import { logForAgent, type Tx } from "../transaction/tx.js";
import { PLAIN_TURN } from "../turns/open.js";
import { endNode, idleOrEnd } from "../turns/settle.js";
import { type Blueprint, createAgent } from "./create-agent.js";

// An imported agent is a new agent with a past. That past is over: nothing in it is queued, pending or run.

/** What an agent did in another store. Its turns are in order, and the rest names them by number. */
export interface History {
  created_at: number;
  /** Null if it was at rest. */
  end: ExitReason | "lost" | null;
  turns: PastTurn[];
  keys: PastKey[];
  events: (EventBody & { turn_number: number | null; at: number })[];
}

interface PastTurn extends Partial<Omit<TurnRow, "id" | "agent_id" | "number" | "options" | "team_id">> {
  is_member: boolean;
  snapshot: Omit<SnapshotRow, "id" | "agent_id" | "number" | "folder" | "open" | "wait_id"> | null;
}

/** With neither a turn nor an input, it stands for the agent. */
interface PastKey {
  /** Within the caller's. */
  scope: string;
  key: string;
  request: string;
  terms: Terms;
  turn_number: number | null;
  input: (Pick<InputRow, "kind" | "state" | "raw" | "text" | "sender" | "created_at"> & InTurn) | null;
}

type InTurn = Pick<PastKey, "turn_number">;

interface Importing {
  caller: Caller;
  blueprint: Blueprint;
  history: History;
}

export function importAgent(tx: Tx, { caller, blueprint, history }: Importing): AgentRow {
  const { agents, events, nodes, trash } = tx.store;
  const { id } = blueprint;
  if (nodes.find(id) || trash.find(id)) throw idInUse(id);
  const { end, created_at } = history;
  const status = end === null ? "idle" : end === "lost" ? end : "ended";
  const state = { status, exit_reason: end === "lost" ? null : end } as const;
  const agent = createAgent(tx, caller, { ...blueprint, origin: { ...blueprint.origin, ...state } });
  nodes.update(agent, { created_at });
  const turnIds = history.turns.map((turn, at) => addTurn(tx, agent, at + 1, turn));
  const idOf = ({ turn_number }: InTurn): number | null => turnIds[(turn_number ?? 0) - 1] ?? null;
  for (const key of history.keys)
    addKey(tx, agent, { ...key, terms: movedTo(key.terms, blueprint.settings.cwd) }, caller, idOf);
  for (const event of history.events) events.append(id, event.turn_number, event.at, event);
  logForAgent(tx, id, { type: "status", data: state });
  // One that had ended counts as ending now, or retention might delete it at once.
  if (end === null) idleOrEnd(tx, agent);
  else endNode(tx, agent);
  return agents.get(id);
}

/** It has no attempt, so what it used is in no budget or ledger of this store. */
function addTurn({ store }: Tx, agent: AgentRow, number: number, { snapshot, is_member, ...turn }: PastTurn): number {
  const own = { agent_id: agent.id, number };
  const id = store.turns.insert({
    ...turn,
    ...own,
    team_id: is_member ? NO_TEAM : null,
    options: PLAIN_TURN,
    reports: 1,
  });
  if (snapshot) store.snapshots.insert({ ...snapshot, ...own, id, folder: agent.settings.cwd, open: false });
  return id;
}

function addKey(
  { store }: Tx,
  agent: AgentRow,
  past: PastKey,
  caller: Caller,
  idOf: (part: InTurn) => number | null,
): void {
  const { key, request, terms, input } = past;
  const scope = past.scope === "" ? caller.scope : joinPath(caller.scope, past.scope);
  if (store.keys.lookUp(scope, key)) {
    throw new OrcrError("key_conflict", `The key "${key}" of ${agent.path} already stands for other work here.`, {
      hint: "Import before you use the key, or delete that work with `orcr agent rm`, or use another ORCR_HOME.",
      details: { key, scope },
    });
  }
  const addInput = ({ turn_number, ...row }: NonNullable<PastKey["input"]>): number =>
    store.inputs.insert({ ...row, agent_id: agent.id, turn_id: idOf({ turn_number }) });
  const [turn_id, input_id] = [idOf(past), input && addInput(input)];
  store.keys.save({ scope, key, request, terms, turn_id, input_id, node_id: (turn_id ?? input_id) ? null : agent.id });
}

function idInUse(id: string): OrcrError {
  return new OrcrError("invalid_state", `The id ${id} is in use here, or its files are still being deleted.`, {
    hint: "Run `orcr tick`, and import again.",
    retryable: true,
    details: { id },
  });
}
