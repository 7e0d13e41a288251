import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { buildStage } from "../support/stage.js";
import { CUT } from "./cut.js";
import { promisesOf, publishedContract } from "./promises.js";
import { recordScene } from "./recording.js";
import { SETTLED } from "./settled.js";

// `npm run record-release` keeps this version's contract, and two homes that it wrote, for every later one's tests.

const folder = `test/releases/${JSON.parse(readFileSync("package.json", "utf8")).version}`;
if (existsSync(folder))
  throw new Error(`${folder} is there already. Raise the version, or delete it if it is unreleased.`);
const stage = buildStage();
try {
  await recordScene(stage, SETTLED, folder);
  await recordScene(stage, CUT, `${folder}/cut`);
  writeFileSync(`${folder}/contract.txt`, `${(await promisesOf(publishedContract())).join("\n")}\n`);
} finally {
  rmSync(stage, { recursive: true });
}
