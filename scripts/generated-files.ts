import { resolve } from "node:path";
import { PANE_HOSTS } from "../src/hosts/registry.js";
import { describeContract } from "../src/verbs/shared/describe.js";
import { publishedSchemas } from "../src/verbs/shared/json-schemas.js";
import type { NamedVerb } from "../src/verbs/shared/verb.js";
import { referencePages } from "./reference.js";
import { sdkFiles } from "./sdk-types.js";
import { ARCHITECTURE, architecturePage } from "./state-diagrams.js";
import { VERB_SUMMARIES, VERB_TABLE, verbNames, verbSummariesSource, verbTableSource } from "./verb-table.js";

/** Every file in these folders is generated, so they are emptied first. */
export const GENERATED_FOLDERS = ["schemas", "docs/reference"];

/** The content of every generated file, by path. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const verbs = await Promise.all(verbNames().map(importVerb));
  const contract = describeContract(verbs, { full: true });
  const schemas = publishedSchemas(verbs);
  const files: Record<string, string> = {
    [VERB_TABLE]: verbTableSource(),
    [VERB_SUMMARIES]: verbSummariesSource(verbs),
    [ARCHITECTURE]: architecturePage(),
    "contract/commands.json": json({ ...contract, schemas: contract.schemas.names }),
    ...referencePages(contract, schemas),
    ...sdkFiles(verbs),
  };
  for (const [name, schema] of Object.entries(schemas)) files[`schemas/${name}.json`] = json(schema);
  for (const { name, contract } of PANE_HOSTS) {
    if (contract) files[`contract/${name}-driver.json`] = json(await contract());
  }
  return files;
}

/** Not through the verb table, which may be the stale file. */
async function importVerb(name: string): Promise<NamedVerb> {
  const file = resolve("src/verbs", `${name.replaceAll(" ", "/")}.ts`);
  return { ...(await import(file)).default, name };
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
