import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { OrcrError } from "../../contract/errors.js";
import type { TextSource } from "../text.js";

export function parseJsonc(text: string, { name, code = "invalid_input" }: Pick<TextSource, "name" | "code">): unknown {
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
  // Text from a web page often has one, and an editor doesn't show it.
  const what = text[error.offset] === "\u00a0" ? "a no-break space" : printParseErrorCode(error.error);
  const problem = `${what} at line ${place.line}, column ${place.column}`;
  throw new OrcrError(code, `Can't parse ${name}: ${problem}.`, {
    hint: "Mend that line. It must be JSON, with straight double quotes; comments and trailing commas are fine.",
    details: place,
  });
}

/** The path of a key that appears twice in one object, where a parser would silently take the last. */
export function findRepeatedKey(text: string): string[] | null {
  const search = (node: Node | undefined, path: string[]): string[] | null => {
    const seen = new Set<string>();
    for (const { children: [name, value] = [] } of (node?.type === "object" && node.children) || []) {
      const repeated = seen.has(name?.value) ? [...path, name?.value] : search(value, [...path, name?.value]);
      if (repeated) return repeated;
      seen.add(name?.value);
    }
    return null;
  };
  return search(treeOf(text), []);
}

export function treeOf(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true });
}
