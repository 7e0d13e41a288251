import { sha256 } from "./hash.js";
import type { Secret } from "./secrets.js";

/** Enough to recognize a secret in a text, but not to recover it. */
export interface Fingerprint {
  name: string;
  length: number;
  /** A rolling hash, so that one pass over a text finds the few places that are worth a digest. */
  rolling: number;
  digest: string;
}

const BASE = 16_777_619;

export function fingerprintOf({ name, value }: Secret): Fingerprint {
  let rolling = 0;
  for (let at = 0; at < value.length; at++) rolling = (Math.imul(rolling, BASE) + value.charCodeAt(at)) | 0;
  return { name, length: value.length, rolling, digest: sha256(value) };
}

/** Finds the secret with this fingerprint in a text, by Rabin-Karp search. */
export function findFingerprinted(text: string, { name, length, rolling, digest }: Fingerprint): Secret | null {
  if (text.length < length) return null;
  let weightOfOldest = 1;
  for (let step = 0; step < length; step++) weightOfOldest = Math.imul(weightOfOldest, BASE);
  let hash = 0;
  for (let end = 1; end <= text.length; end++) {
    const oldest = end > length ? text.charCodeAt(end - length - 1) : 0;
    hash = (Math.imul(hash, BASE) + text.charCodeAt(end - 1) - Math.imul(oldest, weightOfOldest)) | 0;
    if (hash !== rolling || end < length) continue;
    const value = text.slice(end - length, end);
    if (sha256(value) === digest) return { name, value };
  }
  return null;
}
