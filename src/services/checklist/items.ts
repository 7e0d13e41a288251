import type { ReportOf } from "../../contract/envelope.js";
import { absolutePath } from "../../contract/path.js";
import type { WorkStatus, workItemResult, workItemsResult } from "../../contract/work.js";
import { getWorkItem } from "../../core/requests/checklist.js";
import { workItemView, workProgress } from "../../core/views/checklist.js";
import { type Call, redactOwn } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";

type One = Awaited<ReportOf<typeof workItemResult>>;
type Several = Awaited<ReportOf<typeof workItemsResult>>;

export function addItem(call: Call, given: { title: string; note?: string }): One {
  const { runtime, caller } = call;
  const { title, note } = redactOwn(call, given);
  return reportItem(call, dispatch(runtime, { type: "WorkItemAdded", caller, title, note: note ?? null }));
}

export function changeItem(
  call: Call,
  { id, status, ...texts }: { id: number; status?: WorkStatus; title?: string; note?: string },
): One {
  dispatch(call.runtime, { type: "WorkItemChanged", id, status, ...redactOwn(call, texts) });
  return reportItem(call, id);
}

export function listItems(
  { runtime: { store }, caller }: Call,
  filter: { scope?: string; all?: boolean; status?: WorkStatus[] },
): Several {
  const scope = filter.scope === undefined ? caller.scope : absolutePath(filter.scope, caller).replace(/\/$/, "");
  const items = store.db.snapshot(() =>
    (filter.all ? store.checklist.within(scope) : store.checklist.inScope(scope))
      .filter(({ status }) => filter.status?.includes(status) ?? true)
      .map((item) => workItemView(store, item)),
  );
  return { result: { items, progress: workProgress(items) } };
}

/** Gives the items as they last were. */
export function removeItems({ runtime }: Call, given: number[]): Several {
  const ids = [...new Set(given)];
  const items = ids.map((id) => workItemView(runtime.store, getWorkItem(runtime.store, id)));
  dispatch(runtime, { type: "WorkItemsRemoved", ids });
  return { result: { items, progress: workProgress(items) } };
}

function reportItem({ runtime: { store } }: Call, id: number): One {
  return { result: { item: workItemView(store, getWorkItem(store, id)) } };
}
