import type { CST } from "yaml";
import { clip } from "../../../contract/clip.js";
import { messageOf } from "../../../contract/errors.js";
import { LIMITS } from "../../../contract/limits.js";
import { parseJson } from "../../../os/json/json.js";
import { itemsIn } from "./json.js";
import { AS_LINES, type List, listError } from "./list.js";

// A list of plain strings that nothing marks as YAML is left to lines.ts: in "- Fix #12", YAML would see a comment.

const MARKS = [
  /^(%YAML|---\s*\n(- |[\w-]+:(\s|$)))/,
  // An entry with two keys, a block of text, or braces.
  /^([\w-]+:\s*)?-\s+([\w-]+:([^\S\n].*)?\n\s*[ \t][\w-]+:\s|[|>][+-]?\n|\{\s*[\w-]+: )/,
  // A list in an object, as kubectl prints one.
  /^([\w-]+: .*\n){1,20}[\w-]+: *\n *- /,
  /^([\w-]+: .*\n){0,20}items:\s+(\[|- )/,
];
/** As Python and Node print a list, which is YAML unless it has an escape or was cut short. */
const SINGLE_QUOTED = /^\[\s*('|\{\s*('|\w+: ))(?!.*(\\|\.\.\. \d+ more item))/s;
/** The package's own messages don't name these, and an editor doesn't show them. */
const NOT_A_SPACE = /^ *[\t\u00a0]|[:-]\u00a0/;

export function isYaml({ text, label, fields }: List): boolean {
  const start = text.replace(/^[ \t]*#.*\n/gm, "").trimStart();
  if (/^ya?ml$/.test(label)) return true;
  if (/^(md|markdown)$/.test(label)) return false;
  if (fields.length > 0 && /^([\w-]+:\s*)?-\s/.test(start)) return true;
  return SINGLE_QUOTED.test(start) || MARKS.some((mark) => mark.test(start));
}

export async function readYaml(list: List): Promise<unknown[]> {
  const { Composer, visit } = await import("yaml");
  const documents = [...new Composer({ merge: true, logLevel: "error" }).compose(await tokensOf(list.text))];
  const values = documents.map((document) => {
    const [error] = document.errors;
    if (error) {
      const line = list.text.slice(0, error.pos[0]).split("\n").length;
      const isMisspaced = NOT_A_SPACE.test(list.text.split("\n")[line - 1] ?? "");
      throw notYaml(isMisspaced ? "it has a tab or a no-break space in place of a space" : error, line);
    }
    try {
      visit(document, {
        Scalar(_, scalar) {
          // 1.10 and 007 are a version and a code, and a long number keeps its digits.
          const { value, source } = scalar;
          if (typeof value !== "number") return;
          if (String(value) !== source || Math.abs(value) > Number.MAX_SAFE_INTEGER) scalar.value = source;
        },
      });
      return parseJson(JSON.stringify(document.toJS()));
    } catch (thrown) {
      throw notYaml(thrown);
    }
  });
  if (values.some((value) => typeof value === "string"))
    throw listError("as YAML it is one text, not a list", `Begin each item with "- ". ${AS_LINES}`);
  const isThere = (value: unknown): boolean => value !== null;
  return itemsIn(values.filter(isThere), list).filter(isThere);
}

/** The package recurses, and a stack that overflows inside a regular expression aborts Node. So depth is checked first. */
async function tokensOf(text: string): Promise<CST.Token[]> {
  const { Lexer, Parser } = await import("yaml");
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > LIMITS.output_depth) throw notYaml(`it nests over ${LIMITS.output_depth} levels deep`);
  }
  return [...tokens, ...parser.end()];
}

function notYaml(thrown: unknown, line?: number): Error {
  const [problem = ""] = messageOf(thrown).split(/:?\n/);
  const place = line ? ` at line ${line}` : "";
  return listError(`it is not valid YAML${place}: ${clip(problem)}`, `Mend it. ${AS_LINES}`, line);
}
