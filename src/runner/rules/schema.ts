import { compileOutputSchema } from "../../contract/output-schema.js";
import { parseJson } from "../../os/json.js";

const FENCED = /^```(?:json)?[ \t]*\r?\n(.*?)^```/gims;

/** The answer must be JSON, alone or as its only code block: with two, which one is meant would be a guess. */
export function parseOutput(text: string, schema: Record<string, unknown>): { output: unknown } | { miss: string } {
  const blocks = [...text.matchAll(FENCED)].map(([, block = ""]) => block);
  const output = [text, ...(blocks.length === 1 ? blocks : [])].map(parseJson).find((value) => value !== undefined);
  if (output === undefined) return { miss: "It is not JSON." };
  const problems = compileOutputSchema(schema)(output);
  return problems === null ? { output } : { miss: `It doesn't match the schema: ${problems}` };
}
