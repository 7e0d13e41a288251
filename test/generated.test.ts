import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { GENERATED_FOLDERS, generatedFiles } from "../scripts/generated-files.js";

test("the generated files are current; if not, run `npm run generate`", async () => {
  const files = await generatedFiles();
  const present = GENERATED_FOLDERS.flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`));
  expect(present.filter((path) => !(path in files))).toEqual([]);
  for (const [path, content] of Object.entries(files)) expect(readFileSync(path, "utf8"), path).toBe(content);
});
