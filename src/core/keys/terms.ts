import { sha256 } from "../../os/hash.js";
import type { Terms } from "../../store/keys.js";

// A key keeps a digest of each term of its request, so that a conflict can say which differ, and no text is stored.

export type Values = Record<string, unknown>;

/** The last digest of each term, since the members of a team have all but their prompts in common. */
const latest = new Map<string, { json: string; digest: string }>();

export function termsOf(named: Values, defaults: Values = {}): Terms {
  const digests = (values: Values): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, digestOf(name, value ?? null)]));
  return { named: digests(named), defaults: digests(defaults) };
}

function digestOf(name: string, value: unknown): string {
  const [json, known] = [JSON.stringify(value), latest.get(name)];
  if (known?.json === json) return known.digest;
  const digest = hashOf(value).slice(0, 16);
  latest.set(name, { json, digest });
  return digest;
}

/** The terms that differ. One is compared only if at least one of the two calls named it. */
export function differences(first: Terms, second: Terms): string[] {
  const [before, now] = [first, second].map(({ named, defaults }) => ({ ...defaults, ...named }));
  const names = Object.keys({ ...first.named, ...second.named });
  const differing = names.filter((name) => before?.[name] && now?.[name] && before[name] !== now[name]);
  return differing.includes("verb") ? ["verb"] : differing.sort();
}

/** Without the terms that name folders of this machine. A term that a key lacks is not compared. */
export function withoutPlaces({ named, defaults }: Terms): Terms {
  const rest = ({ cwd, add_dirs, ...others }: Record<string, string>): Record<string, string> => others;
  return { named: rest(named), defaults: rest(defaults) };
}

/** The terms of an imported key. One that started an agent now stands for the same request in this folder. */
export function movedTo(terms: Terms, cwd: string): Terms {
  const { named } = termsOf({ verb: "start", cwd });
  return terms.named.verb === named.verb ? { ...terms, named: { ...terms.named, ...named } } : terms;
}

/** The order of an object's keys is no part of a request. */
export function hashOf(value: unknown): string {
  const sorted = (_name: string, part: unknown): unknown =>
    part && typeof part === "object" && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part;
  return sha256(JSON.stringify(value, sorted));
}
