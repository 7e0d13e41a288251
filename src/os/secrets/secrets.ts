import { unescape as decodeUrl } from "node:querystring";
import type { Environment } from "../environment.js";
import { sha256 } from "../hash.js";

// What counts as a secret. A name is judged word by word, so that GH_PAT is one and PATH is not.

const SECRET_WORDS = [
  /(?:API|APP|ACCESS|AUTH|PRIVATE|LICENSE|MASTER|SIGNING|ENCRYPTION|SSH)?KEYS?/,
  /\w*TOKEN|\w*SECRETS?|SECRET(?:KEY|ID)/,
  /(?:PG|DB|SSH|SMTP|KEY|STORE)?PASS|\w*PASS(?:WORDS?|WD|PHRASE|CODE)|PWD?/,
  /PAT|JWT|BEARER|CREDENTIALS?|CREDS|AUTH|AUTHORIZATION|DSN|COOKIES?|HEADERS|WEBHOOK/,
];
const SECRET_WORD = new RegExp(`^(?:${SECRET_WORDS.map(({ source }) => source).join("|")})$`);

/** Names that describe a secret but don't contain one: where it is, what kind it is, or how long it lasts. */
const ABOUT_A_SECRET =
  /^PWD$|^GIT_CONFIG_KEY_|PUBLIC_KEY|_(?:FILE|PATH|DIR|SOCK|HELPER|COMMAND|CMD|TYPE|MODE|METHOD|NAME|USER|USERNAME|HOST|PORT|DOMAIN|REGION|PROVIDER|TTL|MS|LIMIT)$/;
const ADDRESS = /(?<!WEBHOOK)_(?:URL|URI|ENDPOINT)$/;
const SWITCH = /^(?:|0|1|true|false|yes|no|on|off)$/i;

/**
 * Secrets that are recognized by their format, in any variable. The first group of each is the secret. A search is
 * bounded, or stops where the next would start, so that a long value is not read again from each start.
 */
const SHAPES = [
  /:\/\/[^\s/:@]*:([^\s/]+)@/g,
  /(?:^|[?&;\s])(?:[\w.-]*(?:password|passwd|secret|token|(?:api|access|account)[_-]?key)|pwd|sig)=([^&;\s]+)/gi,
  /\b(?:Bearer|Basic)(?: |%20)([\w.~+/=-]{12,})/g,
  /\b((?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|xox[a-z]-|sk-|[sr]k_(?:live|test)_|AIza)(?=[a-z_-]{0,200}[\dA-Z])[\w-]{20,})/g,
  /\b((?:AKIA|ASIA)[A-Z\d]{16}|eyJ(?:(?!-eyJ)[\w-]){8,}\.[\w-]{8,}\.[\w-]{8,})\b/g,
  /-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,40}-----\s*(\S(?:(?!-----BEGIN ).)*?)(?<=\S)\s*-----END/gs,
];

/** Redacting one of these would garble an answer that only happens to use it. */
const ORDINARY = [
  /^.{0,7}$/s,
  /^[\d.]{0,11}$/,
  /^(?:[A-Z]?[a-z]{0,15}|[A-Z]{0,15})$/,
  // A path, but not base64 that happens to start with a slash.
  /^(?![A-Za-z\d+/]{32,}$)(?:~|\.{0,2})\/[\w./@ -]*$/,
];
/** Under other names (a KEY may be a column, an AUTH a strategy), a value that looks like an identifier is no secret. */
const SURE_NAME = /PASS|PWD?$|SECRET|TOKEN|API_?KEY/i;
const IDENTIFIER = /^(?=.{0,24}$)(?:[A-Za-z][a-z]*|[A-Z]+)(?:[_.-](?:[A-Za-z][a-z]*|[A-Z]+))+$/;
const LOGIN = /:\/\/([^\s/:@]*):([^\s/]+)@/g;
/** A whole line of base64, or a long word. */
const LONG_RUN = /^[A-Za-z\d+/=]{32,}$|[\w+-]{20,}/gm;

export interface Secret {
  /** What is shown in its place, in brackets. */
  name: string;
  value: string;
}

/** A cache, since a fan-out asks about the same variables thousands of times. */
const cache = new Map<string, Secret[]>();

/** The names of the variables that hold a secret, however weak it is. */
export function secretVariables(env: Environment): string[] {
  return Object.entries(env)
    .filter(([name, value]) => isNamedSecret(name, value) || secretsWithin(value).length > 0)
    .map(([name]) => name);
}

/** The texts to redact for these variables. A variable that only contains a secret, as a URL may, keeps the rest. */
export function secretsOf(variables: Iterable<[name: string, value: string]>): Secret[] {
  return [...variables].flatMap(([name, value]) => {
    const variable = `${name}=${value}`;
    const secrets = cache.get(variable) ?? secretsOfVariable(name, value);
    cache.set(variable, secrets);
    return secrets;
  });
}

function secretsOfVariable(name: string, value: string): Secret[] {
  const isWhole = isNamedSecret(name, value) && (SURE_NAME.test(name) || !IDENTIFIER.test(value));
  const parts = [...(isWhole ? [value.trim()] : []), ...secretsWithin(value)];
  // A tool may print one line of a key, or a password as it reads in JSON or once its URL is decoded.
  const spellings = parts
    .filter((part) => part !== name && !isOrdinary(part))
    .flatMap((part) => [part, JSON.stringify(part).slice(1, -1), decodeUrl(part), ...randomRuns(part)]);
  // A short password is too common to redact alone, so it is redacted as user:password, unless it is only letters.
  for (const [, user, password = ""] of value.matchAll(LOGIN))
    if (isOrdinary(password) && /[^a-z]/i.test(password)) spellings.push(`${user}:${password}`);
  const label = name.replace(/\W+/g, "_");
  return [...new Set(spellings)].filter((text) => !isOrdinary(text)).map((text) => ({ name: label, value: text }));
}

export function isOrdinary(value: string): boolean {
  return ORDINARY.some((pattern) => pattern.test(value));
}

/** The long runs of letters and digits in a text, such as keys are made of. */
export function randomRuns(text: string): string[] {
  const runs = text.replaceAll("\\n", "\n").match(LONG_RUN) ?? [];
  return runs.filter((run) => /\d/.test(run) && /[a-z]/i.test(run));
}

export function isNamedSecret(name: string, value: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toUpperCase()
    .split(/[^A-Z]+/);
  const plain = words.join("_");
  if (SWITCH.test(value) || ABOUT_A_SECRET.test(plain) || ADDRESS.test(plain)) return false;
  // API_TOKENS is a secret, but MAX_THINKING_TOKENS is a count.
  return words.some((word) => SECRET_WORD.test(word) || (word === "TOKENS" && !/^\d+k?$/i.test(value)));
}

export function secretsWithin(value: string): string[] {
  return SHAPES.flatMap((shape) => [...value.matchAll(shape)].map(([, secret = ""]) => secret));
}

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
