import { closest, distance } from "fastest-levenshtein";

/** The known word that `typed` is most likely a slip for, if any is near. */
export function suggest(typed: string, known: string[]): string | null {
  if (known.length === 0) return null;
  const word = typed.slice(0, 100).toLowerCase();
  const nearest = closest(word, known);
  if (distance(word, nearest) <= Math.max(2, word.length / 3)) return nearest;
  return known.find((candidate) => candidate.startsWith(word)) ?? null;
}

/** A hint for a word that is not one of `known`. */
export function choiceHint(typed: string, known: string[]): string {
  const near = suggest(typed, known);
  return near ? `Did you mean ${near}?` : `Use one of: ${known.join(", ")}.`;
}
