import type { StoppedProcess } from "../../contract/turn.js";
import type { AgentRow } from "../../store/agents.js";
import type { PaneRow } from "../../store/panes.js";
import { startTurnNow } from "../scheduling/admission.js";
import { reapSurplusPanes, resumeCollection } from "../scheduling/gc.js";
import type { Tx } from "../transaction/tx.js";
import { unblockTurn } from "../turns/block.js";
import { openTurn, PLAIN_TURN } from "../turns/open.js";
import { markForClosing, nextCheck, placePane, unattendedPane, workspaceOf } from "../turns/placement.js";
import { logStopped } from "./leftovers.js";

// What is recorded of an agent's pane. `services/panes` does the closing and moving, when a pane's `due_at` has come.

/** How long a pane is left to the process that began to close or move it, before the alarm has that tried again. */
const RETRY_MS = 20_000;

/** For a pane whose runner has gone. One that the runner didn't hand back may be in any state, so it is closed. */
export function takeBackPane(tx: Tx, agentId: string): void {
  const pane = unattendedPane(tx, agentId);
  if (!pane) return;
  if (pane.progress) placePane(tx, tx.store.agents.get(agentId));
  else markForClosing(tx, pane);
}

/** What a TUI has done while no runner was reading it. */
interface Review {
  seen: PaneRow;
  exited: boolean;
  /** A prompt that a person has typed. */
  typed: string | null;
}

/** Only a reviewed pane is known to be idle, so this is when surplus ones are reaped. */
export function noteReview(tx: Tx, { seen, exited, typed }: Review): void {
  const pane = unattendedPane(tx, seen.agent_id);
  // A runner has had the pane since, and has read that part of its journal.
  if (pane?.id !== seen.id || pane.progress?.journal_offset !== seen.progress?.journal_offset) return;
  if (exited) markForClosing(tx, pane);
  else if (typed !== null) openPersonsTurn(tx, tx.store.agents.get(pane.agent_id), typed);
  reapSurplusPanes(tx);
}

/** It is under way already, so it waits for no slot. To a blocked turn, what a person types is the answer. */
function openPersonsTurn(tx: Tx, agent: AgentRow, text: string): void {
  const open = tx.store.turns.openOf(agent.id);
  // A turn with a prompt of its own to send waits until the person's is over.
  if (open && open.status !== "blocked") return;
  const turn = open
    ? unblockTurn(tx, open, "Answered")
    : openTurn(tx, agent, { origin: "person", text, options: PLAIN_TURN });
  startTurnNow(tx, open ? turn : tx.store.turns.update(turn, { time_left_ms: null }));
}

/** It is recorded before the pane is made, so that a crash leaves none unknown. */
export function addPane(
  { store }: Tx,
  { pane }: { pane: Pick<PaneRow, "id" | "agent_id" | "label" | "place" | "workspace" | "fingerprint"> },
): PaneRow {
  store.panes.insert(pane);
  return store.panes.get(pane.id);
}

export function updatePane({ store }: Tx, { pane, changes }: { pane: PaneRow; changes: Partial<PaneRow> }): PaneRow {
  return store.panes.update(pane, changes);
}

export function reservePanes({ store, now }: Tx, { panes }: { panes: PaneRow[] }): void {
  for (const pane of panes) store.panes.update(pane, { due_at: now + RETRY_MS });
}

export function notePaneMoved(tx: Tx, { pane, workspace }: { pane: PaneRow; workspace: string | undefined }): void {
  const { agents, panes } = tx.store;
  const agent = agents.find(pane.agent_id);
  // The agent may have been parked or ended meanwhile, and then the pane is due again.
  if (panes.find(pane.id)?.closing || (agent ? workspaceOf(agent) : undefined) !== workspace) return;
  panes.update(pane, { workspace, due_at: nextCheck(tx) });
}

/** The host no longer shows the pane. Returns whether it is now to be closed, which it is not if a runner has it. */
export function notePaneVanished(tx: Tx, { pane }: { pane: PaneRow }): boolean {
  if (unattendedPane(tx, pane.agent_id)?.id !== pane.id) return false;
  markForClosing(tx, pane);
  return true;
}

interface ClosedPane {
  pane: PaneRow;
  stopped: StoppedProcess[];
  toolsKept: boolean;
  /** Its host was down, and may bring the pane back as a shell. */
  mayReturn: boolean;
}

export function removePane(tx: Tx, { pane, stopped, toolsKept, mayReturn }: ClosedPane): void {
  const { id, agent_id, label, place, location } = pane;
  tx.store.panes.remove(id);
  if (mayReturn && location !== null) tx.store.unclosedPanes.insert({ id, label, place, location });
  logStopped(tx, { kept: { id, agent_id }, stopped });
  if (toolsKept) tx.store.kept.insert({ id, agent_id });
  resumeCollection(tx, agent_id);
}

export function forgetUnclosedPane({ store }: Tx, { id }: { id: string }): void {
  store.unclosedPanes.remove(id);
}
