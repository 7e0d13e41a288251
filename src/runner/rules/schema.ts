import { clip } from "../../contract/clip.js";
import { LIMITS } from "../../contract/limits.js";
import { compileOutputSchema } from "../../contract/output-schema.js";
import { parseJson } from "../../os/json.js";
import { findNumbers, wouldChange } from "../../os/numbers.js";

const FENCED = /^```(?:json)?[ \t]*\r?\n(.*?)^```/gims;

/** The answer must be JSON, alone or as its only code block: with two, which one is meant would be a guess. */
export async function parseOutput(
  text: string,
  schema: Record<string, unknown>,
): Promise<{ output: unknown } | { miss: string }> {
  const blocks = [...text.matchAll(FENCED)].map(([, block = ""]) => block);
  const json = [text, ...(blocks.length === 1 ? blocks : [])].find((candidate) => parseJson(candidate) !== undefined);
  if (json === undefined) return { miss: "It is not JSON." };
  const output = parseJson(json);
  if (isDeeperThan(LIMITS.output_depth, output)) return { miss: `It nests over ${LIMITS.output_depth} levels deep.` };
  // Most callers would read such a number as a double too, so passing its digits on would not save it.
  const [inexact] = findNumbers(json, wouldChange);
  if (inexact) {
    const number = `${clip(inexact.digits, 80)} at ${clip(["answer", ...inexact.path].join("/"))}`;
    return { miss: `A double can't hold the number ${number}. Write it as a string, or round it if it is a measure.` };
  }
  const problems = await (await compileOutputSchema(schema))(output);
  return problems === null ? { output } : { miss: `It doesn't match the schema: ${problems}` };
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}
