import { closest, distance } from "fastest-levenshtein";

/** The known word that `typed` is most likely a typo of, if any is near. */
export function suggest(typed: string, known: string[]): string | null {
  const word = typed.slice(0, 100).toLowerCase();
  if (word === "" || known.length === 0) return null;
  const begun = known.filter((candidate) => candidate.startsWith(word));
  if (begun.length > 0) return closest(word, begun);
  const nearest = closest(word, known);
  // With as many edits as it has letters, a word turns into any other.
  if (distance(word, nearest) <= Math.min(Math.max(2, word.length / 3), word.length - 1)) return nearest;
  return known.find((candidate) => candidate.split(/[ _-]/).includes(word)) ?? null;
}

/** A hint for a word that is not one of `known`. */
export function choiceHint(typed: string, known: string[]): string {
  const near = suggest(typed, known);
  return near ? `Did you mean ${near}?` : `Use one of: ${known.join(", ")}.`;
}
