import { OrcrError } from "../../contract/errors.js";
import type { KeyRow, Terms } from "../../store/keys.js";
import type { StoreReader } from "../../store/store.js";
import type { Caller } from "../rights/caller.js";
import type { Tx } from "../transaction/tx.js";
import { differences, hashOf, termsOf, type Values } from "./terms.js";

/** Identifies a call, so that a repeat of it is recognised. */
export interface Key extends Pick<KeyRow, "scope" | "request"> {
  /** Null for a step that is known by its request, and by which of the run's equal requests it is. */
  given: string | null;
  terms: Terms;
  /** The run that the call is a step of. */
  runId: string | null;
  /** The terms in which the call differs from the one that made this row. */
  differsFrom(known: KeyRow): string[];
}

/** The parts of a call that its key is made from. */
export interface Request {
  /** What the caller asked for, which must be the same when a key is used again. */
  named: Values;
  /** What was filled in for the rest. */
  defaults?: Values;
  /** For a key of version 0.1.0, which has no terms: what that hashed, and the settings that its call came to. */
  inVersion010?(known: KeyRow): { request: unknown[]; settings?: Values };
  /**
   * All that tells the call from the others of a run. It must come out the same in each execution: no `{rand}`
   * expanded, and no default filled in. Stored steps are known by its hash, so what is new belongs in `extras`.
   */
  step: unknown[];
  /** These count only where they are defined, and not for a step of version 0.1.0. */
  extras?: Values;
}

export function keyFor(store: StoreReader, caller: Caller, given: string | null, request: Request): Key | null {
  if (given === null) return keyOfStep(store, caller, request.step, request.extras);
  const terms = termsOf({ ...request.named, ...(caller.mockScript && { mock_script: true }) }, request.defaults);
  const differsFrom = (known: KeyRow): string[] => {
    // A real key may have been given the very name that `ownKey` makes.
    if (known.terms?.named.mock_script !== terms.named.mock_script) return ["mock_script"];
    if (known.terms) return differences(known.terms, terms);
    const old = request.inVersion010?.(known);
    return old && hashOf(old.request) === known.request ? differences(termsOf({}, old.settings), terms) : ["request"];
  };
  return {
    scope: caller.scope,
    given: ownKey(caller, given),
    request: hashOf(terms),
    terms,
    runId: runIdOf(caller),
    differsFrom,
  };
}

/** Keys under a mock script are apart from the real ones, so that neither kind of result is replayed as the other. */
export function ownKey({ mockScript }: Caller, given: string): string {
  return mockScript ? `${given} (mock)` : given;
}

/** Null unless the caller is a run. */
export function keyOfStep(store: StoreReader, caller: Caller, step: unknown[], extras: Values = {}): Key | null {
  const { scope } = caller;
  const runId = runIdOf(caller);
  if (runId === null) return null;
  const plain = hashOf([runId, scope, step, ...(caller.mockScript ? ["mock"] : [])]);
  const hasExtras = Object.values(extras).some((value) => value !== undefined);
  const request = hasExtras && !store.keys.anyWithoutTerms(runId, plain) ? hashOf([plain, extras]) : plain;
  return { scope, given: null, request, terms: termsOf({}), runId, differsFrom: () => [] };
}

/** What the key already stands for, if anything. */
export function lookUpKey(store: StoreReader, key: Key | null): KeyRow | null {
  const known = key && store.keys.lookUp(key.scope, placeOf(store, key).key);
  const differs = known ? key.differsFrom(known) : [];
  if (!known || differs.length === 0) return known;
  // A team's list is its prompts with the items filled in.
  const what = differs.map((part) => (part === "list" ? "list or prompt" : part)).join(", ");
  throw new OrcrError("key_conflict", `The key "${known.key}" was first used with another ${what}.`, {
    hint: "Use a new key, or repeat the first request. Its limits, name and path may differ.",
    details: { key: known.key, scope: key.scope, differs },
  });
}

/** Stores what the key stands for. Call it on a replay too: in a run that also counts the step as reached. */
export function recordKey(
  { store, now }: Tx,
  key: Key | null,
  meaning: Partial<Pick<KeyRow, "turn_id" | "input_id" | "node_id" | "terms">> = {},
): void {
  if (!key) return;
  const run = key.runId === null ? null : store.runs.get(key.runId);
  if (run && run.status !== "running") {
    throw new OrcrError("invalid_state", `The caller, ${run.path}, is ${run.status}, so it can take no step.`, {
      hint: "Unset ORCR_ID to call from the root.",
    });
  }
  const known = lookUpKey(store, key);
  const { scope, request, terms } = key;
  store.keys.save({ scope, request, terms, ...known, reached_at: run && now, ...placeOf(store, key), ...meaning });
}

/** Records a step that starts no turn itself, such as a fan-out or an `inbox`. It has the same row in each execution. */
export function takeStep(tx: Tx, { key }: { key: Key }): KeyRow {
  const name = placeOf(tx.store, key).key;
  recordKey(tx, key);
  return tx.store.keys.lookUp(key.scope, name) as KeyRow;
}

function runIdOf({ node }: Caller): string | null {
  return node?.kind === "run" ? node.id : null;
}

/** Where the key is stored. A run's step with no key is numbered among that run's equal requests. */
function placeOf(store: StoreReader, { given, request, runId }: Key): Pick<KeyRow, "key"> & Partial<KeyRow> {
  if (runId === null) return { key: given as string };
  const step = { run_id: runId, execution: store.runs.get(runId).execution };
  if (given !== null) return { ...step, key: given };
  const occurrence = store.keys.nextOccurrence(runId, request, step.execution);
  return { ...step, key: `${request.slice(0, 32)}#${occurrence}`, occurrence };
}
