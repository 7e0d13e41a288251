import { OrcrError } from "../../contract/errors.js";
import { sha256 } from "../../os/hash.js";
import type { KeyRow } from "../../store/keys.js";
import type { Store } from "../../store/store.js";
import type { Call } from "../call.js";
import { transition } from "../transition.js";
import type { Tx } from "../tx.js";

/** What a call is known by, should it be made again. */
export interface Key {
  scope: string;
  /** Null for a step that is known by its request, and by which of the run's equal requests it is. */
  given: string | null;
  request: string;
  /** The run that the call is a step of. */
  runId: string | null;
}

/**
 * `request` is all that must be the same when a key is used again. `step` is all that tells the call from the
 * others of a run, and must come out the same in each execution: no `{rand}` expanded, and no default filled in.
 */
export function keyFor({ caller }: Call, given: string | null, request: unknown[], step = request): Key | null {
  const { scope, node } = caller;
  const runId = node?.kind === "run" ? node.id : null;
  if (given !== null) return { scope, given, request: hashOf(request), runId };
  return runId === null ? null : { scope, given, request: hashOf([runId, scope, step]), runId };
}

/** What the key already stands for, if anything. */
export function lookUpKey(store: Store, key: Key | null): KeyRow | null {
  const known = key && store.keys.lookUp(key.scope, placeOf(store, key).key);
  if (!known || known.request === key.request) return known;
  throw new OrcrError("key_conflict", `The key "${known.key}" was used for a different request.`, {
    hint: "Use a new key, or repeat the first request: the same prompt, provider, model, cwd and checks.",
    details: { key: known.key, scope: key.scope },
  });
}

/** Follows `lookUpKey` in the same transaction, on a replay too, so that a run's next equal call is its next step. */
export function recordKey(
  { store, now }: Tx,
  key: Key | null,
  meaning: Partial<Pick<KeyRow, "turn_id" | "input_id" | "node_id">> = {},
): void {
  if (!key) return;
  const run = key.runId === null ? null : store.runs.get(key.runId);
  if (run && run.status !== "running") {
    throw new OrcrError("invalid_state", `The caller, ${run.path}, is ${run.status}, so it can take no step.`, {
      hint: "Unset ORCR_ID to call from the root.",
    });
  }
  const known = lookUpKey(store, key);
  const { scope, request } = key;
  store.keys.save({ ...known, scope, request, reached_at: run && now, ...placeOf(store, key), ...meaning });
}

/** In a run, a name for a call that starts many turns, the same whenever the call is replayed. */
export function nameOfStep(call: Call, request: unknown[]): string | null {
  const key = keyFor(call, null, request);
  if (!key) return null;
  return transition(call.runtime, (tx) => {
    const name = placeOf(tx.store, key).key;
    recordKey(tx, key);
    return name;
  });
}

function placeOf(store: Store, { given, request, runId }: Key): Pick<KeyRow, "key"> & Partial<KeyRow> {
  if (runId === null) return { key: given as string };
  const step = { run_id: runId, execution: store.runs.get(runId).execution };
  if (given !== null) return { ...step, key: given };
  const occurrence = store.keys.nextOccurrence(runId, request, step.execution);
  return { ...step, key: `${request.slice(0, 32)}#${occurrence}`, occurrence };
}

/** The order of an object's keys is no part of a request. */
function hashOf(request: unknown[]): string {
  const sorted = (_name: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return sha256(JSON.stringify(request, sorted));
}
