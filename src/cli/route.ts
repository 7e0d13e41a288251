import { clip } from "../contract/clip.js";
import { OrcrError } from "../contract/errors.js";
import { suggest } from "../contract/suggest.js";
import { VERB_NAMES } from "../verbs/shared/catalog.js";
import type { VerbName } from "../verbs/table.js";

export type Destination =
  { to: "verb"; name: VerbName; args: string[] } | { to: "help"; group: string } | { to: "version" };

const HELP_FLAGS = ["--help", "-h"];

/** Finds the verb from its words alone, so that no other verb is loaded. */
export function route(argv: string[]): Destination {
  const [first, ...rest] = argv;
  if (first === "--version" || first === "-v") return { to: "version" };
  if (first === "--json") return route(rest.length === 0 ? [] : withFlag(rest, first));
  if (first === "help") return route(withFlag(rest, "--help"));
  const words = leadingWords(argv);
  const name = VERB_NAMES.filter((verb) => startsWith(words, verb)).sort((a, b) => b.length - a.length)[0];
  if (name) return { to: "verb", name, args: argv.slice(name.split(" ").length) };
  const group = words.join(" ");
  const members = VERB_NAMES.filter((verb) => group === "" || verb.startsWith(`${group} `));
  if (members.length > 0 && argv.some((arg) => HELP_FLAGS.includes(arg))) return { to: "help", group };
  throw members.length > 0 ? incomplete(group, members) : unknown(words);
}

function leadingWords(argv: string[]): string[] {
  const firstFlag = argv.findIndex((arg) => arg.startsWith("-"));
  return firstFlag === -1 ? argv : argv.slice(0, firstFlag);
}

function withFlag(argv: string[], flag: string): string[] {
  const words = leadingWords(argv);
  return words.length === 0 && flag === "--json" ? argv : [...words, flag, ...argv.slice(words.length)];
}

function startsWith(words: string[], verb: string): boolean {
  return verb.split(" ").every((word, at) => words[at] === word);
}

function incomplete(group: string, members: string[]): OrcrError {
  const next = new Set(members.map((verb) => verb.slice(group.length).trim().split(" ")[0]));
  const command = `orcr ${group}`.trim();
  return new OrcrError("usage", `\`${command}\` needs a verb: ${[...next].join(", ")}.`, {
    hint: `See \`${command} --help\`.`,
  });
}

function unknown(words: string[]): OrcrError {
  const guesses = [3, 2, 1].map((count) => {
    const sameLength = VERB_NAMES.filter((verb) => verb.split(" ").length === count);
    return words.length >= count ? nearest(words.slice(0, count), sameLength) : undefined;
  });
  // A verb without its group, as in `orcr ask`.
  const near = VERB_NAMES.find((verb) => verb.endsWith(` ${words[0]}`)) ?? guesses.find(Boolean);
  return new OrcrError("usage", `There is no verb "${clip(words.slice(0, 2).join(" "), 80)}".`, {
    hint: `${near ? `Did you mean \`orcr ${near}\`? ` : ""}\`orcr --help\` lists the verbs.`,
    details: { suggestion: near ?? null },
  });
}

/** Narrows the verbs a word at a time, so that a right first word doesn't make any second one look close. */
function nearest(words: string[], verbs: string[]): string | undefined {
  let left = verbs;
  for (const [at, word] of words.entries()) {
    const wordOf = (verb: string): string => verb.split(" ")[at] ?? "";
    const meant = word === "list" ? "ls" : suggest(word, left.map(wordOf));
    left = left.filter((verb) => wordOf(verb) === meant);
  }
  return left[0];
}
