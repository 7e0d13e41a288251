import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { suggest } from "../../contract/suggest.js";
import { commandLineOf } from "../../verbs/shared/describe.js";
import { type Parameter, usageOf } from "../../verbs/shared/parameters.js";
import type { NamedVerb } from "../../verbs/shared/verb.js";

/** Text such as "- first item" or "--help me out" is an argument, not a flag. */
const FLAG = /^(--?[a-zA-Z][\w-]*)(=.*)?$/s;

/** Turns a verb's part of the command line into its input, which the verb's schema then checks. */
export function parseArguments(verb: NamedVerb, args: string[]): Record<string, unknown> | "help" {
  const parameters = commandLineOf(verb);
  const { values, positionals, trailing, help } = separate(verb, parameters, args);
  if (help) return "help";
  for (const key of verb.positionals ?? []) {
    const parameter = parameters.find((one) => one.key === key) as Parameter;
    const words = key === verb.trailing ? trailing : positionals;
    const taken = words.splice(0, parameter.repeatable ? words.length : 1);
    if (taken.length > 0) values.set(parameter, [...(values.get(parameter) ?? []), ...taken]);
  }
  const [extra] = positionals;
  if (extra !== undefined) throw misuse(verb, `Unexpected argument "${clip(extra, 80)}".`, adviceOnExtra(verb));
  return Object.fromEntries([...values].map(([parameter, given]) => [parameter.key, toValue(verb, parameter, given)]));
}

interface Separated {
  values: Map<Parameter, unknown[]>;
  positionals: string[];
  trailing: string[];
  help: boolean;
}

/**
 * Binds each flag to the word after it, whatever that looks like. clipanion would take `-p --help` for two flags, and
 * Node's parseArgs would take a prompt that begins with a dash for a run of them.
 */
function separate(verb: NamedVerb, parameters: Parameter[], args: string[]): Separated {
  const separated: Separated = { values: new Map(), positionals: [], trailing: [], help: false };
  const queue = [...args];
  for (let arg = queue.shift(); arg !== undefined && arg !== "--"; arg = queue.shift()) {
    const [, name, bound] = FLAG.exec(arg) ?? [];
    if (name === undefined) separated.positionals.push(arg);
    else if (name === "--help" || name === "-h") return { ...separated, help: true };
    else {
      const parameter = parameters.find(({ flag, short }) => name === flag || name === short);
      if (!parameter) throw unknownFlag(verb, name, parameters);
      const takesValue = parameter.type !== "boolean";
      if (takesValue ? !bound && queue.length === 0 : bound)
        throw misuse(verb, `${name} takes ${takesValue ? "a" : "no"} value.`);
      const value = takesValue ? (bound?.slice(1) ?? queue.shift()) : true;
      separated.values.set(parameter, takesValue ? [...(separated.values.get(parameter) ?? []), value] : [value]);
    }
  }
  separated[verb.trailing ? "trailing" : "positionals"].push(...queue);
  return separated;
}

function toValue(verb: NamedVerb, { type, repeatable, flag }: Parameter, given: unknown[]): unknown {
  const values = given.map((value) =>
    type === "number" && /^-?(\d+\.?\d*|\.\d+)$/.test(String(value)) ? Number(value) : value,
  );
  if (!repeatable && values.length > 1) throw misuse(verb, `${flag} was given more than once.`);
  return repeatable ? values : values[0];
}

function adviceOnExtra({ trailing, positionals = [] }: NamedVerb): string {
  if (trailing) return `Put -- before the ${trailing}. `;
  // An unquoted * has been turned into the names of files.
  return positionals.length === 0 ? "It takes only flags. " : "Quote text that has spaces or a *. ";
}

function unknownFlag(verb: NamedVerb, name: string, parameters: Parameter[]): OrcrError {
  const typed = name === "--provider" ? "agent" : name.replace(/^-+/, "");
  const near = suggest(
    typed,
    parameters.flatMap(({ flag }) => flag?.slice(2) ?? []),
  );
  const text = verb.trailing ?? verb.positionals?.find((key) => key === "prompt");
  const advice = near ? `Did you mean --${near}? ` : text && `If it belongs to the ${text}, put -- before that. `;
  return misuse(verb, `${verb.name} has no flag ${clip(name, 80)}.`, advice);
}

function misuse(verb: NamedVerb, message: string, advice = ""): OrcrError {
  return new OrcrError("usage", message, {
    hint: `${advice}Usage: ${usageOf(verb)}. See \`orcr ${verb.name} --help\`.`,
  });
}
