// Only the parser: clipanion's `Cli` class opens stdin, stdout and stderr as it loads, which costs every verb time.
import { CliBuilder, type RunState } from "clipanion/lib/core.js";
import { UnknownSyntaxError } from "clipanion/lib/errors.js";
import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { REHEARSAL } from "../../contract/notes.js";
import { suggest } from "../../contract/suggest.js";
import { commandLineOf, type Parameter, parameterOf, usageOf } from "../../verbs/shared/parameters.js";
import type { NamedVerb } from "../../verbs/shared/verb.js";

/** Text such as "- first item" or "--help me out" is an argument, not a flag. */
const FLAG = /^--?[a-zA-Z][\w-]*(=|$)/;
/** clipanion's cost is quadratic in the number of words, so it gets flags in batches, and no list of arguments. */
const BATCH = 100;

/** What Claude Code, Codex and other tools call the same thing. They are only ever suggested. */
const OTHER_NAMES: Record<string, string[]> = {
  agent: ["provider"],
  "context -": ["stdin"],
  cwd: ["C", "cd"],
  format: ["o", "output", "output-format"],
  "max-iterations": ["max-turns"],
  permissions: ["s", "sandbox", "permission-mode"],
  "permissions bypass": ["dangerously-skip-permissions", "yolo"],
  "permissions read_only": ["read-only"],
  persona: ["system-prompt", "append-system-prompt"],
  schema: ["json-schema", "output-schema"],
};

/** Turns a verb's part of the command line into its input, which the verb's schema then checks. */
export function parseArguments(verb: NamedVerb, args: string[]): Record<string, unknown> | "help" {
  const parameters = commandLineOf(verb);
  const positionals = (verb.positionals ?? []).map((key) => parameterOf(verb, key));
  const list = positionals.find(({ repeatable }) => repeatable);
  const parse = buildParser(verb, parameters, positionals.length - (list ? 1 : 0));
  const { flags, words, afterDashes, help } = bindValues(args, parameters);
  const given: Record<string, unknown[]> = Object.fromEntries(parameters.map(({ key }) => [key, []]));
  while (flags.length > 0) {
    for (const { name, value } of parse(flags.splice(0, BATCH)).options) {
      // clipanion also accepts `--no-json`, and `-ap` for `-a -p`. orcr has neither.
      if (value === false) throw flagError(verb, `--no${name.slice(1)}`);
      const { key, type } = findFlag(parameters, name) as Parameter;
      if (value === true && type !== "boolean") throw flagError(verb, name);
      given[key]?.push(value);
    }
  }
  if (help) return "help";
  const rest = verb.trailing ? words : words.concat(afterDashes);
  if (list) given[list.key] = verb.trailing ? afterDashes : rest.splice(positionals.length - 1);
  const values = rest.length > 0 ? parse(["--", ...rest]).positionals : [];
  for (const [at, { value }] of values.entries()) given[positionals[at]?.key ?? ""]?.push(value);
  return Object.fromEntries(parameters.flatMap((parameter) => toEntry(verb, parameter, given[parameter.key] ?? [])));
}

/** A clipanion command with just this verb's flags and arguments. The verb's schema says which are required. */
function buildParser(verb: NamedVerb, parameters: Parameter[], argumentCount: number): (words: string[]) => RunState {
  const cli = new CliBuilder<null>();
  const command = cli.command();
  command.setContext(null);
  // Each value is already bound to its flag, and without an arity the parser is built several times faster.
  for (const { flag, short, type } of parameters)
    if (flag) command.addOption({ names: short ? [flag, short] : [flag], allowBinding: type !== "boolean" });
  for (let at = 0; at < argumentCount; at++) command.addPositional({ required: false });
  let parser: ReturnType<typeof cli.compile> | undefined;
  return (words) => {
    parser ??= cli.compile();
    try {
      return parser.process(words);
    } catch (thrown) {
      if (!(thrown instanceof UnknownSyntaxError)) throw thrown;
      if (words[0] === "--")
        throw misuse(verb, `Unexpected argument "${clip(words[argumentCount + 1] ?? "", 80)}".`, adviceOnExtra(verb));
      // Such as `Unsupported option name ("--modle").`
      throw flagError(verb, /-[\w-]+/.exec(thrown.candidates[0]?.reason ?? "")?.[0] ?? "");
    }
  };
}

/** Joins each flag to its value, as `-p=--help`, and sets the arguments aside: clipanion takes any dash for a flag. */
function bindValues(
  args: string[],
  parameters: Parameter[],
): { flags: string[]; words: string[]; afterDashes: string[]; help: boolean } {
  const [flags, words]: [string[], string[]] = [[], []];
  let at = 0;
  for (let arg = args[at++]; arg !== undefined && arg !== "--"; arg = args[at++]) {
    if (/^(--help|-h)(=|$)/.test(arg)) return { flags, words, afterDashes: [], help: true };
    const takesNext = (findFlag(parameters, arg)?.type ?? "boolean") !== "boolean" && at < args.length;
    (FLAG.test(arg) ? flags : words).push(takesNext ? `${arg}=${args[at++]}` : arg);
  }
  return { flags, words, afterDashes: args.slice(at), help: false };
}

function findFlag(parameters: Parameter[], name: string): Parameter | undefined {
  return parameters.find(({ flag, short }) => name === flag || name === short);
}

function toEntry(verb: NamedVerb, { key, type, repeatable, flag }: Parameter, given: unknown[]): [string, unknown][] {
  if (given.length > 1 && !repeatable && type !== "boolean") throw misuse(verb, `${flag} was given more than once.`);
  const values = given.map((value) =>
    type === "number" && /^-?(\d+(\.\d*)?|\.\d+)$/.test(String(value)) ? Number(value) : value,
  );
  return given.length === 0 ? [] : [[key, repeatable ? values : values[0]]];
}

function adviceOnExtra({ trailing, positionals = [] }: NamedVerb): string {
  if (trailing) return `Put -- before the ${trailing}. `;
  // An unquoted * has been turned into the names of files.
  return positionals.length === 0 ? "It takes only flags. " : "Quote text that has spaces or a *. ";
}

function flagError(verb: NamedVerb, name: string): OrcrError {
  const parameters = commandLineOf(verb);
  const known = findFlag(parameters, name);
  if (known) return misuse(verb, `${name} takes ${known.type === "boolean" ? "no" : "a"} value.`);
  const typed = name.replace(/^-+/, "");
  const other = Object.entries(OTHER_NAMES).find(
    ([own, names]) => names.includes(typed) && findFlag(parameters, `--${own.replace(/ .*/, "")}`),
  );
  const near =
    other?.[0] ??
    suggest(
      typed,
      parameters.flatMap(({ flag }) => flag?.slice(2) ?? []),
    );
  if (!near && /^(dry-run|mock)$/.test(typed) && "agent" in verb.input)
    return misuse(verb, `${verb.name} has no flag ${name}.`, `${REHEARSAL} `);
  const text = verb.trailing ?? verb.positionals?.find((key) => key === "prompt");
  const advice = near ? `Did you mean --${near}? ` : text && `If it belongs to the ${text}, put -- before that. `;
  return misuse(verb, `${verb.name} has no flag ${clip(name, 80)}.`, advice);
}

function misuse(verb: NamedVerb, message: string, advice = ""): OrcrError {
  return new OrcrError("usage", message, {
    hint: `${advice}Usage: ${usageOf(verb)}. See \`orcr ${verb.name} --help\`.`,
  });
}
