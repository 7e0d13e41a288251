import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { compileOutputSchema } from "../src/services/output-schema/compile.js";

// Scores orcr's validator, and Ajv, on a checkout of the JSON-Schema-Test-Suite. docs/conversations.md has the figures.

interface Group {
  description: string;
  schema: boolean | Record<string, unknown>;
  tests: { description: string; data: unknown; valid: boolean }[];
}

const DRAFTS = [
  ["draft4", "http://json-schema.org/draft-04/schema#", Ajv],
  ["draft6", "http://json-schema.org/draft-06/schema#", Ajv],
  ["draft7", "http://json-schema.org/draft-07/schema#", Ajv],
  ["draft2019-09", "https://json-schema.org/draft/2019-09/schema", Ajv2019],
  ["draft2020-12", "https://json-schema.org/draft/2020-12/schema", Ajv2020],
] as const;

/** Whether it gives the right verdict. To refuse the schema or to crash is to fail. */
async function passes(judge: () => Promise<boolean>, valid: boolean): Promise<boolean> {
  return (await judge().catch(() => null)) === valid;
}

async function needsRemote(file: string, schema: Record<string, unknown>): Promise<boolean> {
  const refusal = await compileOutputSchema(schema).then(() => "", String);
  const isRemote = file === "refRemote.json" || refusal.includes("leads outside it");
  return JSON.stringify(schema).includes("localhost:1234") && (isRemote || file === "vocabulary.json");
}

console.log("| Draft | Cases | orcr | Ajv |\n| --- | --- | --- | --- |");
for (const [draft, $schema, Dialect] of DRAFTS) {
  const folder = join(process.argv[2] ?? ".", "tests", draft);
  const score = { cases: 0, orcr: 0, ajv: 0 };
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
    for (const group of JSON.parse(readFileSync(join(folder, file), "utf8")) as Group[]) {
      const schema = { $schema, ...(typeof group.schema === "boolean" ? { allOf: [group.schema] } : group.schema) };
      if (await needsRemote(file, schema)) continue;
      const ajv = new Dialect({ strict: false, logger: false, formats: fullFormats });
      const bare = { ...schema, $schema: undefined };
      for (const { description, data, valid } of group.tests) {
        score.cases++;
        if (await passes(async () => ajv.validate(bare, data), valid)) score.ajv++;
        if (await passes(async () => (await (await compileOutputSchema(schema))(data)) === null, valid)) score.orcr++;
        else console.error(`${draft}/${file}: ${group.description}: ${description}`);
      }
    }
  }
  console.log(`| ${draft} | ${score.cases} | ${score.orcr} | ${score.ajv} |`);
}
