import type { WorkItem, WorkProgress, WorkStatus } from "../../contract/work.js";
import { isoTime } from "../../os/time.js";
import type { WorkItemRow } from "../../store/checklist.js";
import type { StoreReader } from "../../store/store.js";

export function workItemView(
  store: StoreReader,
  { id, scope, title, status, note, created_at }: WorkItemRow,
): WorkItem {
  const turns = store.checklist
    .followedBy(id)
    .map((turn) => ({ agent_id: turn.agent_id, path: turn.path, turn_number: turn.number, status: turn.status }));
  return { id, scope, title, status, note, turns, created_at: isoTime(created_at) };
}

export function workProgress(items: { status: WorkStatus }[]): WorkProgress {
  const progress = { total: items.length, pending: 0, in_progress: 0, completed: 0, blocked: 0 };
  for (const { status } of items) progress[status]++;
  return progress;
}
