import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { OrcrError } from "../contract/errors.js";
import type { TextSource } from "./text.js";

type Source = Pick<TextSource, "name" | "code">;

export function parseJsonc(text: string, { name, code = "invalid_input" }: Source): unknown {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    // The package's `parse` would treat a key named __proto__ as a prototype. The clone gives plain objects.
    if (tree && errors.length === 0) value = structuredClone(getNodeValue(tree));
  } catch {
    throw new OrcrError(code, `Can't parse ${name}: it is nested too deeply.`, { hint: "Flatten it." });
  }
  const [error] = errors;
  if (!error) return value;
  const lines = text.slice(0, error.offset).split("\n");
  const place = { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
  const problem = `${printParseErrorCode(error.error)} at line ${place.line}, column ${place.column}`;
  throw new OrcrError(code, `Can't parse ${name}: ${problem}.`, {
    hint: "Mend that line. It must be JSON, with straight double quotes; comments and trailing commas are fine.",
    details: place,
  });
}
