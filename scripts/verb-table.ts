import { readdirSync } from "node:fs";

const VERBS_FOLDER = "src/verbs";
export const VERB_TABLE = `${VERBS_FOLDER}/catalog/table.ts`;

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
