import { isAbsolute } from "node:path";
import { type ChangedFile, changesOf, type Edit, pathsOf } from "../../contract/changes.js";
import { messageOf } from "../../contract/errors.js";
import { mayWrite } from "../../contract/vocabulary.js";
import { isUnder } from "../../os/files.js";
import type { Fingerprint } from "../../os/secrets/secrets.js";
import type { AgentRow } from "../../store/agents.js";
import { isStoreFault } from "../../store/database.js";
import { MOST_SHARERS, type SnapshotRow } from "../../store/snapshots.js";
import type { TurnRow } from "../../store/turns.js";
import { remember } from "../secrets/redaction.js";
import type { Tx } from "../transaction/tx.js";

// A turn that may write has a snapshot, which is open from its first attempt until it has ended and been measured.
// Each attempt ends with a measurement, so a turn that ends between attempts needs none.

/** What a runner, or a sweep in its place, has found that a turn changed. */
export type Measurement =
  { files: ChangedFile[]; edits: Edit[]; prefix: string; secrets: Fingerprint[] } | { problem: string };

/** A runner has claimed an attempt at the turn. */
export function openSnapshot(tx: Tx, turn: TurnRow): void {
  if (mayWrite(tx.store.agents.get(turn.agent_id).settings.permissions)) watchFiles(tx, turn);
}

export function allowWriting(tx: Tx, { attemptId }: { attemptId: string }): void {
  const attempt = tx.store.attempts.activeOf(tx.store.attempts.get(attemptId).agent_id);
  if (attempt?.id === attemptId) watchFiles(tx, tx.store.turns.get(attempt.turn_id));
}

function watchFiles(tx: Tx, turn: TurnRow): void {
  const { agents, snapshots, turns, waits } = tx.store;
  const { id, parent_id, settings } = agents.get(turn.agent_id);
  if (!snapshots.find(turn.id)) {
    const wait = waits.of(parent_id ?? "").find(({ target_id, for_mail }) => target_id === id && !for_mail);
    snapshots.insert({ id: turn.id, agent_id: id, number: turn.number, folder: settings.cwd, wait_id: wait?.id });
  }
  turns.update(turn, { changes: null, changes_due: true });
  noteSharing(tx, turn);
}

/** The turn is at work from now on. That makes the changes of others in its folders shared, and theirs its own. */
export function noteSharing(tx: Tx, turn: TurnRow): void {
  const { agents, snapshots, turns } = tx.store;
  if (!snapshots.find(turn.id)) return;
  const agent = agents.get(turn.agent_id);
  const { cwd, add_dirs } = agent.settings;
  for (const folder of [cwd, ...add_dirs]) shareAround(tx, folder, agent);
  for (const other of turns.atWork().map((id) => agents.get(id))) {
    const { settings } = other;
    if ([settings.cwd, ...settings.add_dirs].some((folder) => isUnder(folder, cwd) || isUnder(cwd, folder)))
      share(tx, turn.id, other);
  }
}

/** The agent's work is about to change files in the folder. */
export function shareAround(tx: Tx, folder: string, agent: AgentRow): void {
  for (const id of tx.store.snapshots.openAround(folder)) share(tx, id, agent);
}

function share({ store: { nodes, snapshots } }: Tx, turnId: number, sharer: AgentRow): void {
  const snapshot = snapshots.get(turnId);
  const { sharers, agent_id } = snapshot;
  if (sharers.length >= MOST_SHARERS || sharers.some(({ id }) => id === sharer.id)) return;
  if ([sharer, ...nodes.ancestorsOf(sharer)].some(({ id }) => id === agent_id)) return;
  snapshots.update(snapshot, { sharers: [...sharers, { id: sharer.id, path: sharer.path }] });
}

/** The attempt's processes are gone. */
export function recordDueChanges(tx: Tx, turn: TurnRow, measured: Measurement | null): void {
  if (turn.changes_due) recordChanges(tx, turn, measured ?? { problem: "The files were not measured." });
}

/** Changes that can't be stored become unknown, since otherwise the attempt could never be closed. */
export function recordChanges(tx: Tx, turn: TurnRow, measured: Measurement): TurnRow {
  try {
    return tx.store.db.savepoint(() => save(tx, turn, measured));
  } catch (thrown) {
    if (isStoreFault(thrown)) throw thrown;
    return save(tx, turn, { problem: `They could not be recorded: ${messageOf(thrown)}` });
  }
}

function save(tx: Tx, turn: TurnRow, measured: Measurement): TurnRow {
  const { agents, snapshots, turns, waits } = tx.store;
  const snapshot = snapshots.get(turn.id);
  const isWaitedFor = waits.of(agents.get(turn.agent_id).parent_id ?? "").some(({ id }) => id === snapshot.wait_id);
  const common: Partial<SnapshotRow> = { open: turn.ended_at === null, wait_id: isWaitedFor ? snapshot.wait_id : null };
  if ("problem" in measured) {
    snapshots.update(snapshot, { ...common, problem: measured.problem, edits: null });
    return turns.update(turn, { changes_due: false });
  }
  const { files, edits, prefix, secrets } = measured;
  snapshots.update(snapshot, { ...common, edits, prefix, problem: null });
  remember(tx, turn.agent_id, secrets);
  // A snapshot doesn't see beyond the cwd, but an edit tool may have reported a file there.
  const reported = turns.absorbEntries(turn);
  const files_changed = [...pathsOf(files), ...reported.files_changed.filter((path) => isAbsolute(path))];
  return turns.update(reported, {
    changes_due: false,
    changes: changesOf(files, snapshot.sharers.length > 0),
    files_changed,
  });
}

/** The turn has just ended. One without a snapshot never could write, and so has changed nothing. */
export function closeSnapshot({ store: { snapshots, turns } }: Tx, turn: TurnRow): TurnRow {
  const snapshot = snapshots.find(turn.id);
  // A person at its pane may have let it edit all the same.
  if (!snapshot) return turn.files_changed.length > 0 ? turn : turns.update(turn, { changes: changesOf([], false) });
  // Those who came after its last attempt have no part in what that measured.
  const sharers = turn.changes?.shared === false ? [] : snapshot.sharers;
  snapshots.update(snapshot, { open: turn.changes_due, sharers });
  return turn;
}
