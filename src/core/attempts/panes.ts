import { PaneFolder } from "../../sessions/pane/folder.js";
import { promptIn } from "../../sessions/pane/hooks.js";
import type { AgentRow } from "../../store/agents.js";
import { startTurnNow } from "../scheduling/admission.js";
import { reapSurplusPanes } from "../scheduling/gc.js";
import type { Tx } from "../transaction/tx.js";
import { openTurn, PLAIN_TURN } from "../turns/open.js";
import { unblockTurn } from "../turns/pause.js";
import { condemnPane, placePane, unattendedPane } from "../turns/placement.js";

/**
 * Decides what becomes of a pane that no runner has. It is closed if its TUI has exited or can't be trusted to be at
 * rest, and a prompt that a person has typed to it becomes a turn.
 */
export function reviewPane(tx: Tx, agentId: string): void {
  const pane = unattendedPane(tx, agentId);
  if (!pane) return;
  const agent = tx.store.agents.get(agentId);
  const unread = pane.progress && new PaneFolder(tx.home, pane.id).entriesFrom(pane.progress.journal_offset);
  const typed = unread?.find((entry) => entry.type === "prompt");
  if (!unread || unread.some(({ type }) => type === "exited")) condemnPane(tx, pane);
  else if (typed && "file" in typed && agent.ended_at === null) openPersonsTurn(tx, agent, typed.file);
  else placePane(tx, agent);
  reapSurplusPanes(tx);
}

/** It is under way already, so it waits for no slot. To a blocked turn, what a person types is the answer. */
function openPersonsTurn(tx: Tx, agent: AgentRow, payloadFile: string): void {
  const open = tx.store.turns.openOf(agent.id);
  // A turn with a prompt of its own to send waits the person's out.
  if (open && open.status !== "blocked") return;
  if (open) unblockTurn(tx, open);
  const text = promptIn(payloadFile);
  const turn = open ?? openTurn(tx, agent, { origin: "person", text, options: PLAIN_TURN });
  if (!open) tx.store.turns.update(turn, { time_left_ms: null });
  startTurnNow(tx, turn);
}
