import { BUILT_IN_PROFILES } from "../../../config/defaults.js";
import { unwrap } from "../../../contract/issues.js";
import { BUILT_IN_PROVIDERS } from "../../../providers/registry.js";
import { commandLineOf } from "../describe.js";
import { jsonArgument } from "../json-argument.js";
import type { Parameter } from "../parameters.js";
import type { NamedVerb } from "../verb.js";

/** What can be offered as a parameter's value: these words, some kind of thing, or nothing. */
export type Offer = string[] | "files" | "directories" | "paths" | "nothing";

export interface Completable extends Pick<Parameter, "key" | "repeatable" | "description"> {
  /** Its flag, then its short form. */
  flags: string[];
  /** Null for a switch. */
  offer: Offer | null;
}

/** The words that have been typed so far, such as "agent" or "agent ask", and all that may follow them. */
export interface Command {
  words: string;
  next: { word: string; summary: string }[];
  options: Completable[];
  positionals: Completable[];
}

/** Prints the paths in the tree, relative to the root, one a line. A quote within a JSON string can't match. */
export const LIST_PATHS = `command orcr top --json 2>/dev/null | grep -o '"ref":"/[a-z0-9_/-]*"' | cut -d '"' -f 4 | cut -c 2-`;

const HELP: Completable = {
  key: "help",
  flags: ["--help"],
  offer: null,
  repeatable: false,
  description: "Explain it.",
};
const VERSION: Completable = { ...HELP, key: "version", flags: ["--version"], description: "Print the version." };

/** A parameter's key means the same in every verb. */
const OFFERS: [key: RegExp, offer: Offer][] = [
  [/^(file|command)$|File$/, "files"],
  [/^cwd$|Dir$/, "directories"],
  [/^(target|pattern|parent|run)$/, "paths"],
  [/^agent$/, BUILT_IN_PROVIDERS.map(({ name }) => name)],
  [/^profile$/, Object.keys(BUILT_IN_PROFILES)],
];

export function commandsOf(verbs: NamedVerb[]): Command[] {
  const beginnings = verbs.flatMap(({ name }) => name.split(" ").map((_, at, all) => all.slice(0, at + 1).join(" ")));
  const all = [...new Set(["", ...beginnings])];
  const following = (words: string): string[] => all.filter((one) => one !== "" && leadOf(one) === words);
  const verbAt = (words: string): NamedVerb | undefined => verbs.find(({ name }) => name === words);
  return all.map((words) => {
    const verb = verbAt(words);
    const own = verb ? commandLineOf(verb).map((parameter) => completable(verb, parameter)) : [];
    return {
      words,
      next: following(words).map((one) => ({
        word: lastOf(one),
        summary: verbAt(one)?.summary ?? following(one).map(lastOf).join(", "),
      })),
      options: [...own.filter(({ flags }) => flags.length > 0), HELP, ...(words === "" ? [VERSION] : [])],
      positionals: (verb?.positionals ?? []).flatMap((key) => own.filter((one) => one.key === key)),
    };
  });
}

export function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

function completable(verb: NamedVerb, parameter: Parameter): Completable {
  const flags = [parameter.flag, parameter.short].filter((flag) => flag !== null);
  return { ...parameter, flags, offer: parameter.type === "boolean" ? null : offerFor(verb, parameter) };
}

function offerFor(verb: NamedVerb, { key, choices }: Parameter): Offer {
  if (choices) return choices;
  const schema = verb.input[key];
  if (schema && unwrap(schema) === jsonArgument) return "files";
  return OFFERS.find(([keys]) => keys.test(key))?.[1] ?? "nothing";
}

function leadOf(words: string): string {
  return words.split(" ").slice(0, -1).join(" ");
}

function lastOf(words: string): string {
  return words.slice(words.lastIndexOf(" ") + 1);
}
