import { rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../contract/errors.js";
import { type Home, LASTING_FILES } from "../../os/home.js";
import type { NodeRow } from "../../store/nodes.js";
import type { TrashRow } from "../../store/trash.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { inBatches, inSlices } from "../runtime/slices.js";
import { until } from "../waits/until.js";

/** How long one transaction goes on taking work. */
const SLICE_MS = 25;
/** An exporter takes its spans as soon as it has started, unless a dead collector is holding it up. */
const EXPORT_WAIT_MS = 2000;
const PAGES_AT_ONCE = 200;

/**
 * Deletes the nodes with their turns, events and data, and returns those that it deleted. Since an ended node can come
 * back at any moment, `mayGo` is asked in the transaction that deletes it. A signal stops it early.
 */
export async function removeNodes(call: Call, ids: string[], mayGo: (node: NodeRow) => boolean): Promise<NodeRow[]> {
  const { runtime, signal } = call;
  const { db, nodes, spans, trash } = runtime.store;
  refuseInSandbox(runtime);
  await until(runtime, () => !spans.anyReady(), { waitMs: EXPORT_WAIT_MS, signal });
  db.wipeDeletions();
  const removed: NodeRow[] = [];
  const unremoved = ids.toReversed();
  // The trash outlasts a crash between the commit and the deletion of files, so what earlier calls left comes first.
  const unwiped = trash.all();
  const wiped: TrashRow[] = [];
  const step = (): boolean => {
    for (const { id } of wiped.splice(0)) trash.remove(id);
    const node = nodes.find(unremoved.pop() ?? "");
    if (node && mayGo(node)) {
      nodes.remove(node.id);
      trash.insert({ id: node.id, path: node.path });
      removed.push(node);
      unwiped.push(node);
    }
    return unremoved.length > 0;
  };
  await repeat(call, step, () => wiped.push(...unwiped.splice(0).filter((node) => removeData(call, node))));
  inBatches(runtime, wiped, (_tx, batch) => {
    for (const { id } of batch) trash.remove(id);
  });
  await repeat(call, () => db.shrink(PAGES_AT_ONCE));
  db.checkpoint();
  return removed;
}

/** Repeats `step` until it returns false. One node may have many events, so a slice goes by time. */
function repeat({ runtime, signal }: Call, step: () => boolean, between?: () => void): Promise<void> {
  const slice = (): boolean => {
    const start = performance.now();
    while (!signal.aborted && step()) if (performance.now() - start >= SLICE_MS) return true;
    return false;
  };
  return inSlices(runtime, slice, between);
}

/** False if the directory is to be tried again by a later call. */
function removeData({ runtime, warn }: Call, node: TrashRow): boolean {
  const { home, store } = runtime;
  for (const kind of LASTING_FILES) rmSync(home.lastingFile(kind, node.id), { force: true, recursive: true });
  rmSync(home.tmuxDir(node.id), { force: true, recursive: true });
  // An id is a valid segment, so another node's path may lead through this directory.
  if (store.agents.pathsUnder(`${node.path}/${node.id}`).length > 0) return false;
  const directory = home.dataDir(node);
  try {
    rmSync(directory, { recursive: true, force: true });
  } catch (thrown) {
    warn(`Can't delete ${directory} (${messageOf(thrown)}). Make it writable, and the next prune will.`);
    return false;
  }
  removeEmptyFolders(home, dirname(directory));
  return true;
}

function removeEmptyFolders(home: Home, from: string): void {
  try {
    for (let folder = from; folder !== home.path("data"); folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The first one that is still in use ends the climb.
  }
}
