import type { NamedVerb, Verb } from "../shared/verb.js";
import { VERBS, type VerbName } from "./table.js";

export const VERB_NAMES = Object.keys(VERBS) as VerbName[];

export async function loadVerb(name: VerbName): Promise<NamedVerb> {
  const module: { default: unknown } = await VERBS[name]();
  return { ...(module.default as Verb), name };
}

export function loadAllVerbs(): Promise<NamedVerb[]> {
  return Promise.all(VERB_NAMES.map(loadVerb));
}
