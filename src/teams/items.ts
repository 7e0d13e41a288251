import { clip } from "../contract/clip.js";
import { OrcrError } from "../contract/errors.js";
import { parseJson } from "../os/json.js";
import { parseJsonc } from "../os/jsonc.js";

/** How a JSON array begins, even a faulty one, but not how a line such as "[bug] Fix it" or "[[...slug]].tsx" does. */
const ARRAY_START = /^\[[\s[]*(["'\u201c{\]]|\/[/*]|$|[\r\n]|(-?[\d.]+|true|false|null)\s*(,|\]\s*(,|\]|$)|$))/;
const LEADING_COMMENTS = /^(\/\/[^\r\n]*\s*|\/\*(?:[^*]|\*(?!\/))*\*\/\s*){1,100}/;
const FENCE = /^[ \t]*```[\w-]*[ \t]*$/gm;
const COMMENT = /^(#|\/\/)(\s|$)/;

/** Reads a list: a JSON array, JSON objects one a line, or plain lines. `name` is how errors name it. */
export function parseItems(given: string, name: string, warn: (message: string) => void): unknown[] {
  if (given.includes("\0")) {
    throw new OrcrError("invalid_input", `Can't use ${name}: it has NUL characters.`, {
      hint: "Give one item a line (-print rather than -print0), as UTF-8 text.",
    });
  }
  const text = withoutFence(given, name);
  const trimmed = text.trim();
  const json = parseJson(trimmed);
  if (Array.isArray(json)) return json;
  if (ARRAY_START.test(trimmed.replace(LEADING_COMMENTS, ""))) return parseJsonc(text, { name }) as unknown[];
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const hasData = (line: string): boolean => line !== "" && !COMMENT.test(line);
  if (/^\{\s*"/.test(lines.filter(hasData).slice(0, 2).join("")))
    return lines.flatMap((line, at) => (hasData(line) ? parseObject(line, at + 1, name) : []));
  const comment = lines.findIndex((line) => COMMENT.test(line));
  if (comment !== -1)
    warn(`Line ${comment + 1} of ${name} looks like a comment, but a list has none: it was taken as an item.`);
  return lines.filter((line) => line !== "");
}

/** A list that an agent wrote often comes as a Markdown code block. Its lines keep their numbers. */
function withoutFence(text: string, name: string): string {
  const [before = "", inside, after = "", ...more] = text.split(FENCE);
  if (inside === undefined) return text;
  if (more.length === 0 && `${before}${after}`.trim() === "") return before + inside;
  throw new OrcrError("invalid_input", `Can't use ${name}: it has a \`\`\` code block and other text beside it.`, {
    hint: "Give only the list. To have an agent write one, use --schema and take its result.output.",
  });
}

function parseObject(line: string, number: number, name: string): [unknown] {
  const object = line.startsWith("{") ? parseJson(line) : undefined;
  if (object !== undefined) return [object];
  throw new OrcrError(
    "invalid_input",
    `Can't use ${name}: line ${number} is not a whole JSON object: ${clip(line, 80)}`,
    {
      hint: "Give a JSON array, or one object a line. To take a list out of an object: jq .FIELD",
      details: { line: number },
    },
  );
}
