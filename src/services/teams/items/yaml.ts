import { clip } from "../../../contract/clip.js";
import { messageOf } from "../../../contract/errors.js";
import { parseJson } from "../../../os/json.js";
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

export function isYaml({ text, label, fields }: List): boolean {
  const start = text.replace(/^[ \t]*#.*\n/gm, "").trimStart();
  if (/^ya?ml$/.test(label)) return true;
  if (/^(md|markdown)$/.test(label)) return false;
  if (fields.length > 0 && /^([\w-]+:\s*)?-\s/.test(start)) return true;
  return SINGLE_QUOTED.test(start) || MARKS.some((mark) => mark.test(start));
}

export async function readYaml(list: List): Promise<unknown[]> {
  const { parseAllDocuments, visit } = await import("yaml");
  const documents = parseAllDocuments(list.text, { merge: true, logLevel: "error", prettyErrors: false });
  const values = documents.map((document) => {
    const [error] = document.errors;
    if (error) throw notYaml(error, list.text.slice(0, error.pos[0]).split("\n").length);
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

function notYaml(thrown: unknown, line?: number): Error {
  const [problem = ""] = messageOf(thrown).split(/:?\n/);
  const place = line ? ` at line ${line}` : "";
  return listError(`it is not valid YAML${place}: ${clip(problem)}`, `Mend it. ${AS_LINES}`, line);
}
