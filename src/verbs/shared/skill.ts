import { readFileSync } from "node:fs";
import { distPath } from "../../os/programs.js";

/** The Agent Skills format wants a skill's folder to have its name. */
export const SKILL_NAME = "orcr";
export const SKILL_FILE = `${SKILL_NAME}/SKILL.md`;

/** The skill that came with this orcr. */
export function readSkill(): { path: string; text: string } {
  const path = distPath(`../contract/skill/${SKILL_FILE}`);
  return { path, text: readFileSync(path, "utf8") };
}
