import { type Config, DEFAULT_CONFIG } from "../../config/defaults.js";
import type { EventBody } from "../../contract/event.js";
import type { Capability, Permissions } from "../../contract/vocabulary.js";
import type { Home } from "../../os/home.js";
import type { AgentRow } from "../../store/agents.js";
import type { Task } from "../../store/backlog.js";
import type { Store, StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Effect } from "./effects.js";

/** What the rules need to know of a provider. */
export interface ProviderFacts {
  loginHint: string;
  homeVariables: string[];
  accountVariables?: RegExp;
  headless: { capabilities: Capability[]; permissions: readonly Permissions[] };
  pane?: ProviderFacts["headless"];
  hasPrice?(model: string): boolean;
  refuses?(settings: {
    model: string | null;
    effort: string | null;
    permissions: Permissions;
    allowedTools: string[] | null;
  }): { message: string; hint: string } | null;
}

/** What a check that only reads works with. It can run inside a transaction or outside one. */
export interface ReadContext {
  store: StoreReader;
  config: Config;
  provider(name: string, config: Config): ProviderFacts;
}

/** One write transaction. It is all that a rule can reach. */
export interface Tx extends ReadContext {
  store: Store;
  /** Only for the paths that an envelope shows. */
  home: Home;
  now: number;
  /** Gives a random UUID. */
  newId(): string;
  /** The token of a runner that has been started ahead of its work. The first attempt to be opened takes it. */
  spareRunner?: string | undefined;
  effects: Effect[];
  /** How many more nodes it may change, of a change that reaches many. The rest wait in the backlog. */
  room: number;
  /** The first job that it has added to the backlog. */
  job: number | null;
}

/** An agent and its open turn, as they are after the latest event was recorded. */
export interface AgentAndTurn {
  agent: AgentRow;
  turn: TurnRow;
}

/** The config that a verb last read without fault. Rules work from this copy, so a bad edit can't stop a runner. */
export function configOf(store: StoreReader): Config {
  return { ...DEFAULT_CONFIG, ...store.meta.get("config") };
}

/**
 * Adds a task for each of these nodes to the backlog. This transaction does as many as it has room for, and later ones
 * do the rest. No turn of theirs starts meanwhile.
 */
export function schedule(tx: Tx, task: Task, ordinals: number[]): void {
  if (ordinals.length === 0) return;
  const job = tx.store.backlog.add(task, ordinals);
  tx.job = Math.min(tx.job ?? job, job);
}

export function wakeRunners({ effects }: Tx): void {
  if (!effects.some(({ type }) => type === "WakeRunners")) effects.push({ type: "WakeRunners" });
}

/** Adds an entry to the log that `orcr events` shows. */
export function log(tx: Tx, turn: TurnRow, entry: EventBody): void {
  tx.store.events.append(turn.agent_id, turn.number, tx.now, entry);
}

/** Like `log`, for an entry that may fall between turns. */
export function logForAgent(tx: Tx, agentId: string, entry: EventBody): void {
  tx.store.events.append(agentId, tx.store.turns.openNumberOf(agentId), tx.now, entry);
}
