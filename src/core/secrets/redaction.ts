import type { Failure } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { sha256 } from "../../os/hash.js";
import { parseJson } from "../../os/json/json.js";
import { Redactor } from "../../os/secrets/redactor.js";
import { type Fingerprint, fingerprintOf, type Secret, secretsOf } from "../../os/secrets/secrets.js";
import type { StoreReader } from "../../store/store.js";
import { vaultFile } from "../../store/vault.js";
import type { Tx } from "../transaction/tx.js";
import { amendEnvironment, findEnvironment, secretsInFile, variablesOf } from "./environment.js";
import { configuredVariables } from "./provider-variables.js";

// Every text about an agent goes through `redact` or `conceal` before it is stored.
//
// A secret may stay in the provider's transcript after the agent's environment file has gone, also one that orcr never
// saw there. So its fingerprint is kept, by which later turns, `agent logs` and exports know it whoever their caller is.

interface Redacted<Value> {
  value: Value;
  /** The names of the secrets that were taken out. */
  names: string[];
}

/** Knows the secrets of a node, those in config, and those in `env`. */
export function redactorOf(store: StoreReader, id: string, env: Environment = {}): Redactor {
  const [secrets, seen] = [secretsOfNode(store, id, env), seenBy(store, id)];
  // Searching by a fingerprint is far slower than by the value.
  const known = new Set(seen.length > 0 ? secrets.map(({ value }) => sha256(value)) : []);
  const unknown = seen.filter(({ digest }) => !known.has(digest));
  return new Redactor(secrets, unknown);
}

function secretsOfNode(store: StoreReader, id: string, env: Environment = {}): Secret[] {
  const file = findEnvironment(store, id);
  const variables = [...Object.entries(env), ...configuredVariables(store, { ...env, ...(file && variablesOf(file)) })];
  return [...(file ? secretsInFile(file) : []), ...secretsOf(variables)];
}

/** Takes the agent's secrets out of a value. For many values pass one `redactor`, since making it reads files. */
export function redact<Value>(
  tx: Tx,
  agentId: string,
  value: Value,
  redactor = redactorOf(tx.store, agentId),
): Redacted<Value> {
  const redacted = redactor.redact(value);
  remember(tx, agentId, [...redactor.found].map(fingerprintOf));
  return { value: redacted, names: redactor.names };
}

/** Redacts a value that the provider must still get whole. The original is kept in the agent's environment file. */
export function conceal<Value>(tx: Tx, agentId: string, original: Value, env?: Environment): Value {
  const { value, names } = redact(tx, agentId, original, redactorOf(tx.store, agentId, env));
  if (names.length > 0)
    amendEnvironment(tx, agentId, ({ originals }) => ({ originals: { ...originals, [keyOf(value)]: original } }));
  return value;
}

/** Gives the original of a concealed value. The whole value must match, so writing `[ITS_NAME]` gets no secret. */
export function reveal<Value>(store: StoreReader, agentId: string, value: Value): Value {
  return (findEnvironment(store, agentId)?.originals?.[keyOf(value)] as Value | undefined) ?? value;
}

/** Call it before the agent's environment file is deleted. */
export function keepFingerprints(tx: Tx, agentId: string): void {
  remember(tx, agentId, secretsOfNode(tx.store, agentId).map(fingerprintOf));
}

/** A fork's conversation holds whatever secrets its source's did. */
export function inheritFingerprints(tx: Tx, sourceId: string, forkId: string): void {
  remember(tx, forkId, [...seenBy(tx.store, sourceId), ...secretsOfNode(tx.store, sourceId).map(fingerprintOf)]);
}

/** Keeps a dead worker's stack trace, if it left one, and has the failure name that file. */
export function withCrashFile(tx: Tx, nodeId: string, stack: string | null, failure: Failure): Failure {
  if (!stack) return failure;
  const { vault } = tx.store;
  const name = vaultFile("crashes", nodeId);
  vault.write(name, (vault.read(name) ?? "") + redact(tx, nodeId, stack).value);
  const crash_file = vault.pathOf(name);
  const message = `${failure.message} orcr crashed, and its stack is in ${crash_file}`;
  return { ...failure, message, details: { ...failure.details, crash_file } };
}

function seenBy({ vault }: StoreReader, id: string): Fingerprint[] {
  return (parseJson(vault.read(vaultFile("seen", id)) ?? "") ?? []) as Fingerprint[];
}

/** Keeps the fingerprints of secrets that may be in the node's conversation or changes. */
export function remember({ store }: Tx, id: string, fingerprints: Fingerprint[]): void {
  if (fingerprints.length === 0) return;
  const known = seenBy(store, id);
  const all = new Map([...known, ...fingerprints].map((fingerprint) => [fingerprint.digest, fingerprint]));
  if (all.size > known.length) store.vault.write(vaultFile("seen", id), JSON.stringify([...all.values()]));
}

function keyOf(value: unknown): string {
  return sha256(JSON.stringify(value));
}
