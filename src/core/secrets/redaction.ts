import { existsSync, rmSync } from "node:fs";
import type { Environment } from "../../os/environment.js";
import { writePrivateFile } from "../../os/files.js";
import { type Fingerprint, fingerprintOf } from "../../os/fingerprint.js";
import { sha256 } from "../../os/hash.js";
import type { Home } from "../../os/home.js";
import { readJsonFile } from "../../os/json.js";
import { Redactor, redactionWarning } from "../../os/redactor.js";
import { secretsOf } from "../../os/secrets.js";
import type { Call } from "../../services/runtime/call.js";
import type { Tx } from "../transaction/tx.js";
import { amendEnvironment, findEnvironment, secretsInFile } from "./environment.js";

// No text about an agent enters the store but through `redact` or `conceal`.
//
// A secret that has turned up in a conversation stays in the provider's transcript after the agent's environment file
// has gone. So its fingerprint is kept, by which later turns and `agent logs` know it whoever their caller is.

/** Knows the secrets of a node, and of `env`. */
export function redactorOf(home: Home, id: string, env: Environment = {}): Redactor {
  const file = findEnvironment(home, id);
  return new Redactor([...(file ? secretsInFile(file) : []), ...secretsOf(Object.entries(env))], seenBy(home, id));
}

/** For what an agent or a run writes for others to read. The root caller's secrets are those of its environment. */
export function redactOwn<Value>({ runtime, caller, env, warn }: Call, value: Value): Value {
  const redactor = caller.node
    ? redactorOf(runtime.home, caller.node.id, env)
    : new Redactor(secretsOf(Object.entries(env)));
  const redacted = redactor.redact(value);
  if (redactor.found.size > 0) warn(redactionWarning(redactor.names));
  return redacted;
}

/** Gives the value as the store may hold it, and the names of the secrets that it held. */
export function redact<Value>(
  tx: Tx,
  agentId: string,
  value: Value,
  env?: Environment,
): { value: Value; names: string[] } {
  return redactWith(tx, agentId, redactorOf(tx.home, agentId, env), value);
}

/** For many values in a row, since a redactor is read from files. */
export function redactWith<Value>(
  tx: Tx,
  agentId: string,
  redactor: Redactor,
  value: Value,
): { value: Value; names: string[] } {
  const redacted = redactor.redact(value);
  remember(tx, agentId, [...redactor.found].map(fingerprintOf));
  return { value: redacted, names: redactor.names };
}

/** Redacts what must yet reach the provider whole. The original is kept in the agent's environment file. */
export function conceal<Value>(tx: Tx, agentId: string, original: Value, env?: Environment): Value {
  const { value, names } = redact(tx, agentId, original, env);
  if (names.length > 0)
    amendEnvironment(tx, agentId, ({ originals }) => ({ originals: { ...originals, [keyOf(value)]: original } }));
  return value;
}

/** Takes back a `conceal`. It goes by the whole value, so no one gets a secret by writing its name in brackets. */
export function reveal<Value>(home: Home, agentId: string, value: Value): Value {
  return (findEnvironment(home, agentId)?.originals?.[keyOf(value)] as Value | undefined) ?? value;
}

/** A fork's conversation holds whatever its source's did. */
export function inheritFingerprints(tx: Tx, sourceId: string, forkId: string): void {
  remember(tx, forkId, seenBy(tx.home, sourceId));
}

function seenBy(home: Home, id: string): Fingerprint[] {
  return (readJsonFile(home.lastingFile("seen", id)) ?? []) as Fingerprint[];
}

function remember({ home, undos }: Tx, id: string, fingerprints: Fingerprint[]): void {
  if (fingerprints.length === 0) return;
  const known = seenBy(home, id);
  const all = new Map([...known, ...fingerprints].map((fingerprint) => [fingerprint.digest, fingerprint]));
  if (all.size === known.length) return;
  const file = home.lastingFile("seen", id);
  if (!existsSync(file)) undos.push(() => rmSync(file, { force: true }));
  writePrivateFile(file, JSON.stringify([...all.values()]));
}

function keyOf(value: unknown): string {
  return sha256(JSON.stringify(value));
}
