import { BUILT_IN_PROFILES } from "../../../config/defaults.js";
import { unwrap } from "../../../contract/zod.js";
import { shellWords } from "../../../os/shell.js";
import { BUILT_IN_PROVIDERS } from "../../../providers/registry.js";
import { commandLineOf, type Parameter } from "../parameters.js";
import { jsonArgument } from "../user-files.js";
import type { NamedVerb } from "../verb.js";

/** What can be offered as a parameter's value: these words, some kind of thing, or nothing. */
export type Candidates = string[] | "files" | "directories" | Listing | "nothing";
type Listing = keyof typeof LISTINGS;

export interface Completable extends Pick<Parameter, "key" | "repeatable" | "description"> {
  /** Its flag, then its short form. */
  flags: string[];
  /** Null for a switch. */
  offer: Candidates | null;
}

/** The words that have been typed so far, such as "agent" or "agent ask", and all that may follow them. */
export interface Command {
  words: string;
  next: { word: string; summary: string }[];
  options: Completable[];
  positionals: Completable[];
}

/** Candidates that come from the store: the verb that lists them, and the keys of its result that hold them. */
const LISTINGS = {
  paths: ["top --json", "ref"],
  runs: ["workflow ls", "ref|name"],
  loops: ["loop ls", "name"],
  settings: ["config ls", "key"],
} as const;

/** A function for bash and zsh. It greps JSON, which is safe because a quote inside a string is escaped. */
export const LIST_FUNCTION = `# Prints the words of one kind that orcr knows of, one a line.
_orcr_list() {
  local keys
  case $1 in
${Object.entries(LISTINGS)
  .map(([name, [verb, keys]]) => `    ${name}) set -- ${verb}; keys=${shellWords(keys)} ;;`)
  .join("\n")}
  esac
  command orcr "$@" 2>/dev/null | grep -oE '"('"$keys"')":"[A-Za-z0-9_./-]+"' | cut -d '"' -f 4 | sed 's,^/,,' | sort -u
}`;

const HELP: Completable = {
  key: "help",
  flags: ["--help"],
  offer: null,
  repeatable: false,
  description: "Explain it.",
};
const VERSION: Completable = { ...HELP, key: "version", flags: ["--version"], description: "Print the version." };

/** By a verb's name and a parameter's key, as in "agent ask cwd". The first that fits counts. */
const CANDIDATES: [parameter: RegExp, offer: Candidates][] = [
  [/ (command|items|context|image|out|file)$|File$/, "files"],
  [/ cwd$|Dir$/, "directories"],
  [/^loop (?!create).* (name|target)$/, "loops"],
  [/ run$|^workflow ls pattern$/, "runs"],
  [/^config .* key$/, "settings"],
  [/ (target|pattern|parent|withChanges)$/, "paths"],
  [/ (agent|fallback)$/, BUILT_IN_PROVIDERS.map(({ name }) => name)],
  [/ profile$/, Object.keys(BUILT_IN_PROFILES)],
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

function completable(verb: NamedVerb, parameter: Parameter): Completable {
  const flags = [parameter.flag, parameter.short].filter((flag) => flag !== null);
  return { ...parameter, flags, offer: parameter.type === "boolean" ? null : candidatesFor(verb, parameter) };
}

function candidatesFor(verb: NamedVerb, { key, choices }: Parameter): Candidates {
  if (choices) return choices;
  const schema = verb.input[key];
  if (schema && unwrap(schema) === jsonArgument) return "files";
  return CANDIDATES.find(([parameter]) => parameter.test(`${verb.name} ${key}`))?.[1] ?? "nothing";
}

function leadOf(words: string): string {
  return words.split(" ").slice(0, -1).join(" ");
}

function lastOf(words: string): string {
  return words.slice(words.lastIndexOf(" ") + 1);
}
