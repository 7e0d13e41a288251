import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Edit } from "../../contract/changes.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Measurement } from "../../core/turns/snapshots.js";
import { GitError } from "../../git/shared/git.js";
import { Objects } from "../../git/snapshots/objects.js";
import { Comparison } from "../../git/snapshots/patch.js";
import { editsSince, markMovedIn, type Snapshot, storesOf, takeSnapshot } from "../../git/snapshots/snapshot.js";
import { fromBytePath } from "../../os/byte-paths.js";
import type { Environment } from "../../os/environment.js";
import { realPathOf, removeTree, writePrivateFile } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { readJsonFile } from "../../os/json/json.js";
import { placeholdersNow } from "../../os/placeholders/placeholders.js";
import type { Redactor } from "../../os/secrets/redactor.js";
import { fingerprintOf } from "../../os/secrets/secrets.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import { hiddenPaths } from "../bounds/hidden.js";
import type { Runtime } from "../runtime/runtime.js";
import { folderOf, foldersFor, MANIFEST } from "./folders.js";
import { gitEnvironment } from "./objects.js";

// Neither taking a snapshot nor measuring ever fails a turn. What goes wrong becomes the reason why `changes` is null.

type Manifest = Snapshot | { problem: string };

/** Takes the turn's snapshot, unless an earlier attempt has. `env` is the agent's. */
export async function snapshotTurn(
  runtime: Runtime,
  turnId: number,
  env: Environment,
  abandoned: AbortSignal,
): Promise<void> {
  const { store, home, config } = runtime;
  const row = store.snapshots.get(turnId);
  const folder = folderOf(runtime, row);
  const wasAtWork = (row.edits ?? row.problem) !== null && store.turns.get(turnId).delivery !== "not_sent";
  if (wasAtWork || existsSync(join(folder, MANIFEST))) return;
  const save = (manifest: Manifest): void => writePrivateFile(join(folder, MANIFEST), JSON.stringify(manifest));
  try {
    removeTree(folder);
    const earlier = foldersFor(runtime, row.folder).find((one) => existsSync(join(one, MANIFEST)));
    const manifest = earlier === undefined ? null : readManifest(earlier);
    const snapshot = await takeSnapshot({
      root: row.folder,
      home: folder,
      leftOut: [realPathOf(home.root), ...hiddenPaths(home, config, env)],
      env: { ...env, PATH: gitEnvironment(runtime, row.agent_id).PATH ?? "" },
      signal: AbortSignal.any([abandoned, AbortSignal.timeout(LIMITS.snapshot_ms)]),
      earlier: manifest && "root" in manifest ? manifest : null,
    });
    const isPlaceholder = placeholdersNow(home);
    const files = snapshot.files.filter(
      ([path, seen]) => !seen || !isPlaceholder(join(row.folder, fromBytePath(path))),
    );
    save({ ...snapshot, files });
  } catch (thrown) {
    removeTree(folder);
    if (!abandoned.aborted) ignoreErrors(() => save({ problem: problemOf(thrown) }));
  }
}

/** Finds what the turn has changed, and keeps those files. Null if that is not due. */
export async function measureTurn(runtime: Runtime, turnId: number, redactor: Redactor): Promise<Measurement | null> {
  const turn = runtime.store.turns.find(turnId);
  if (!turn?.changes_due) return null;
  const row = runtime.store.snapshots.get(turnId);
  const snapshot = snapshotOf(runtime, row);
  if (snapshot === null) return { files: [], edits: [], prefix: "", secrets: [] };
  if ("problem" in snapshot) return snapshot;
  try {
    const signal = AbortSignal.timeout(LIMITS.snapshot_ms);
    const options = { env: gitEnvironment(runtime, row.agent_id), format: snapshot.format, signal };
    using objects = Objects.temporary(snapshot.home, { ...options, alternates: storesOf(snapshot) });
    const [edits, prefix] = [await editsNow(runtime, objects, snapshot), snapshot.prefix];
    if (edits.length === 0) return { files: [], edits, prefix, secrets: [] };
    const versions = edits.flatMap(({ before, after }) => [before, after]);
    const comparison = new Comparison(objects, edits, prefix);
    const [files] = await Promise.all([
      comparison.files(),
      objects.copyTo(runtime.home.changesDir(row.agent_id), versions),
      redactor.isEmpty || comparison.lines().then((lines) => redactor.text(lines)),
    ]);
    return {
      files,
      edits: markMovedIn(snapshot, edits, files),
      prefix,
      secrets: [...redactor.found].map(fingerprintOf),
    };
  } catch (thrown) {
    // It may rest on objects that the repository has lost, so no later snapshot is to build on it.
    if (thrown instanceof GitError) rmSync(join(snapshot.home, MANIFEST), { force: true });
    return { problem: problemOf(thrown) };
  }
}

/** Null if it has none because its provider has yet to be given anything to do. */
export function snapshotOf(runtime: Runtime, row: SnapshotRow): Manifest | null {
  const manifest = readManifest(folderOf(runtime, row));
  const { delivery, origin } = runtime.store.turns.get(row.id);
  if (manifest || (delivery === "not_sent" && origin !== "person")) return manifest;
  return { problem: row.problem ?? "The turn has no snapshot from its start." };
}

/** Leaves out the placeholders, which come and go with sandboxes. */
export async function editsNow({ home }: Runtime, objects: Objects, snapshot: Snapshot): Promise<Edit[]> {
  const edits = await editsSince(objects, snapshot);
  const isPlaceholder = placeholdersNow(home);
  return edits.filter(({ path, before }) => before !== null || !isPlaceholder(join(snapshot.root, fromBytePath(path))));
}

function readManifest(folder: string): Manifest | null {
  return ignoreErrors(() => readJsonFile(join(folder, MANIFEST)) as Manifest | undefined) ?? null;
}

function problemOf(thrown: unknown): string {
  if (thrown instanceof Error && thrown.name === "TimeoutError")
    return `Reading the folder took over ${LIMITS.snapshot_ms} ms. Give the agent a smaller --cwd.`;
  if (thrown instanceof OrcrError && !(thrown instanceof GitError)) return `${thrown.message} ${thrown.failure.hint}`;
  return `The files could not be compared: ${messageOf(thrown).split("\n")[0]}`;
}
