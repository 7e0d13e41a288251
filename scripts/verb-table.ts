import { readdirSync } from "node:fs";
import type { NamedVerb } from "../src/verbs/shared/verb.js";

const VERBS_FOLDER = "src/verbs";
export const VERB_TABLE = `${VERBS_FOLDER}/catalog/table.ts`;
export const VERB_SUMMARIES = `${VERBS_FOLDER}/catalog/summaries.ts`;

/** The paths below a folder, relative to it and sorted. */
export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
}

/** A verb's file spells its name. */
export function verbNames(): string[] {
  return filesUnder(VERBS_FOLDER)
    .filter((file) => file.endsWith(".ts") && !/^(catalog|shared)\//.test(file))
    .map((file) => file.replace(/\.ts$/, "").replaceAll("/", " "))
    .sort();
}

export function verbTableSource(): string {
  const rows = verbNames().map(
    (name) => `  ${name.includes(" ") ? `"${name}"` : name}: () => import("../${name.replaceAll(" ", "/")}.js"),\n`,
  );
  return `// Generated from the files in src/verbs by \`npm run generate\`.

export const VERBS = {
${rows.join("")}};

export type VerbName = keyof typeof VERBS;
`;
}

export function verbSummariesSource(verbs: NamedVerb[]): string {
  const rows = verbs.map(({ name, summary, input }) =>
    JSON.stringify({ name, summary, takesProvider: "agent" in input }),
  );
  return `// Generated from the files in src/verbs by \`npm run generate\`, so that \`orcr --help\` loads no verb.

export const SUMMARIES = [
${rows.map((row) => `  ${row},\n`).join("")}];
`;
}
