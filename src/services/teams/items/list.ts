import { OrcrError } from "../../../contract/errors.js";

export const ITEM_FORMATS = ["lines", "table", "rows", "json", "jsonl", "yaml"] as const;
type ItemFormat = (typeof ITEM_FORMATS)[number];

/** A list's text, and the clues to its format. */
export interface List {
  /** Its line ends are "\n". */
  text: string;
  /** The caller's choice. */
  format?: ItemFormat;
  /** Its file's extension or its code block's language, in lower case. */
  label: string;
  /** What the prompt takes from an item: `file` for `{item.file}`. */
  fields: string[];
  warn(message: string): void;
}

export const COMMENT = /^(#|\/\/)(\s|$)/;
export const AS_LINES = "To take each line as it is, pass --items-format lines.";

/** A ticket such as ABC-12, or a commit. A line that has one is no header. */
export function isId(word: string): boolean {
  return /^([A-Z][A-Z\d]+-\d+|(?=.*\d)[\da-f]{7,})$/.test(word);
}

/** Whether what follows this text is in a quoted cell of a table, where bullets, bars and fences mean nothing. */
export function opensCell(before: string): boolean {
  return before.split('"').length % 2 === 0 && /[\t,;]"/.test(before);
}

export function listError(problem: string, hint: string, line?: number): OrcrError {
  const details = line === undefined ? undefined : { line };
  return new OrcrError("invalid_input", `Can't use the item list: ${problem}.`, { hint, details });
}
