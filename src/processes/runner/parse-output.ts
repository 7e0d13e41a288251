import { clip } from "../../contract/clip.js";
import { LIMITS } from "../../contract/limits.js";
import { parseExact } from "../../os/json/exact.js";
import { isDeeperThan, parseJson } from "../../os/json/json.js";
import { findNumbers, isWhole, wouldChange } from "../../os/json/numbers.js";
import { compileOutputSchema } from "../../services/output-schema/compile.js";

const FENCED = /^```(?:json)?[ \t]*\r?\n(.*?)^```/gims;

/** The answer must be JSON, alone or as its only code block: with two, which one is meant would be a guess. */
export async function parseOutput(
  text: string,
  schema: Record<string, unknown>,
): Promise<{ output: unknown } | { miss: string }> {
  const blocks = [...text.matchAll(FENCED)].map(([, block = ""]) => block);
  const parsed = [text, ...(blocks.length === 1 ? blocks : [])]
    .map((json) => ({ json, output: parseJson(json) }))
    .find(({ output }) => output !== undefined);
  if (!parsed) return { miss: "It is not JSON." };
  const { json, output } = parsed;
  if (isDeeperThan(LIMITS.output_depth, output)) return { miss: `It nests over ${LIMITS.output_depth} levels deep.` };
  const rules = JSON.stringify(schema);
  const long = findNumbers(json, wouldChange);
  const unsure = long.find(({ digits }) => roundingMatters(digits, rules));
  if (unsure) {
    const number = `${clip(unsure.digits, 80)} at ${clip(["answer", ...unsure.path].join("/"))}`;
    return { miss: `The number ${number} has too many digits to be held against the schema. Round it, if you can.` };
  }
  const problems = await (await compileOutputSchema(schema))(output, long);
  return problems === null ? { output: parseExact(json) } : { miss: `It doesn't match the schema: ${problems}` };
}

/** The validator sees the nearest double, which is on the same side of every bound that it doesn't equal. */
function roundingMatters(digits: string, rules: string): boolean {
  const rounded = Number(digits);
  // multipleOf goes by the digits, which for 1e-99999999 would take too long.
  if (!Number.isFinite(rounded) || (rounded === 0 && rules.includes('"multipleOf":'))) return true;
  if (Number.isInteger(rounded) && !isWhole(digits) && rules.includes('"integer"')) return true;
  return findNumbers(rules, (bound) => Number(bound) === rounded).length > 0;
}
