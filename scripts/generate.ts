import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { GENERATED_FOLDERS, generatedFiles } from "./generated-files.js";

const files = await generatedFiles();
for (const folder of GENERATED_FOLDERS) rmSync(folder, { recursive: true, force: true });
for (const [path, content] of Object.entries(files)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
