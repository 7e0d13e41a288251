import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { suggest } from "../../contract/suggest.js";
import { VERB_NAMES } from "../../verbs/catalog/index.js";
import type { VerbName } from "../../verbs/catalog/table.js";

type Destination = { to: "verb"; name: VerbName; args: string[] } | { to: "help"; group: string } | { to: "version" };

const HELP_FLAGS = ["--help", "-h"];
const VERSION_WORDS = ["--version", "-v", "version"];
/** What other tools call the same thing. They are only ever suggested. */
const SYNONYMS = [
  ["ls", "list", "ps"],
  ["kill", "stop", "cancel"],
  ["create", "add", "new", "start", "spawn", "run"],
  ["rm", "remove", "delete"],
  ["inspect", "show", "get", "status"],
  ["answer", "reply"],
];

/** Finds the verb from its name alone. clipanion could do this only by loading every verb, and suggests no synonyms. */
export function route(argv: string[]): Destination {
  const [first = "", ...rest] = argv;
  if (VERSION_WORDS.includes(first)) return { to: "version" };
  if (first === "help") return route(withFlags(rest, ["--help"]));
  const leading = outputFlagsOf(argv);
  if (leading.length > 0) {
    const after = argv.slice(leading.length);
    return route(leadingWords(after).length === 0 ? after : withFlags(after, leading));
  }
  const words = leadingWords(argv);
  const name = VERB_NAMES.find((verb) => isCalled(verb, words));
  if (name) return { to: "verb", name, args: argv.slice(name.split(" ").length) };
  const group = words.join(" ");
  if (verbsOf(group).length === 0) throw unknown(words);
  if (argv.some((arg) => HELP_FLAGS.includes(arg))) return { to: "help", group };
  throw incomplete(group, argv.includes("-p"));
}

function leadingWords(argv: string[]): string[] {
  const firstFlag = argv.findIndex((arg) => arg.startsWith("-"));
  return firstFlag === -1 ? argv : argv.slice(0, firstFlag);
}

function withFlags(argv: string[], flags: string[]): string[] {
  return argv.toSpliced(leadingWords(argv).length, 0, ...flags);
}

/** The flags that every verb has may also come before it, as they do in an alias. */
function outputFlagsOf(argv: string[]): string[] {
  const [first = ""] = argv;
  const count = first === "--format" ? 2 : Number(/^--(json$|brief$|format=)/.test(first));
  return count === 0 ? [] : [...argv.slice(0, count), ...outputFlagsOf(argv.slice(count))];
}

/** A verb that is also a group, as `skill` is, takes no arguments: a word after it names one of the group. */
function isCalled(verb: VerbName, words: string[]): boolean {
  const own = verb.split(" ");
  return own.every((word, at) => words[at] === word) && (words.length === own.length || verbsOf(verb).length === 0);
}

function verbsOf(group: string): VerbName[] {
  return VERB_NAMES.filter((verb) => group === "" || verb.startsWith(`${group} `));
}

/** The words that may come next, such as `ask` and `run` after `agent`. */
function wordsAfter(group: string): string[] {
  return [...new Set(verbsOf(group).map((verb) => verb.slice(group.length).trim().replace(/ .*/, "")))];
}

function incomplete(group: string, hasPrompt: boolean): OrcrError {
  const command = `orcr ${group}`.trim();
  return new OrcrError("usage", `\`${command}\` needs a verb: ${wordsAfter(group).join(", ")}.`, {
    hint: `${hasPrompt ? "To ask an agent: `orcr agent ask -p PROMPT`. " : ""}See \`${command} --help\`.`,
  });
}

function unknown(words: string[]): OrcrError {
  const wrong = words.findIndex((word, at) => !wordsAfter(words.slice(0, at).join(" ")).includes(word));
  const help = ["orcr", ...words.slice(0, wrong), "--help"].join(" ");
  const near = withoutGroup(words[0] ?? "") ?? nearest("", words);
  return new OrcrError("usage", `There is no verb "${clip(words.slice(0, wrong + 1).join(" "), 80)}".`, {
    hint: `${near ? `Did you mean \`orcr ${near}\`? ` : ""}\`${help}\` lists the verbs.`,
    details: { suggestion: near ?? null },
  });
}

/** The verb meant by a word that lacks its group, such as `agent ask` for `ask`. */
function withoutGroup(word: string): VerbName | undefined {
  return VERB_NAMES.find((verb) => meaningsOf(word).some((last) => verb.endsWith(` ${last}`)));
}

/** Corrects one word at a time, so that a right first word doesn't make any second one look close. */
function nearest(group: string, [word = "", ...rest]: string[]): VerbName | undefined {
  const choices = wordsAfter(group);
  const meant = meaningsOf(word).find((one) => choices.includes(one)) ?? suggest(word, choices);
  const longer = meant === null ? undefined : nearest(`${group} ${meant}`.trim(), rest);
  return longer ?? VERB_NAMES.find((verb) => verb === group);
}

function meaningsOf(word: string): string[] {
  return [word, ...(SYNONYMS.find((same) => same.includes(word)) ?? [])];
}
