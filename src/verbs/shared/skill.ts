import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { readOwnFile } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { distPath } from "../../os/programs.js";

/** The Agent Skills format wants a skill's folder to have its name. */
export const SKILL_NAME = "orcr";
export const SKILL_FILE = `${SKILL_NAME}/SKILL.md`;

/** The skill that came with this orcr. */
export function readSkill(): { path: string; text: string } {
  const path = distPath(`../contract/skill/${SKILL_FILE}`);
  return { path, text: readFileSync(path, "utf8") };
}

export const INSTALL_STATUSES = ["created", "updated", "unchanged"] as const;

/** A file that differs is kept as a backup. */
export function installSkill(
  path: string,
  text: string,
): { status: (typeof INSTALL_STATUSES)[number]; backup: string | null } {
  try {
    const old = readOwnFile(path);
    // git may check a committed skill out with other line ends.
    if (old?.replace(/^\uFEFF|\r(?=\n)/g, "") === text) return { status: "unchanged", backup: null };
    const backup = old === null ? null : `${path}.${sha256(old).slice(0, 8)}.bak`;
    if (backup) renameSync(path, backup);
    mkdirSync(dirname(path), { recursive: true });
    // Never through a link, which a cloned project may have pointed anywhere.
    writeFileSync(path, text, { flag: "wx" });
    return { status: backup ? "updated" : "created", backup };
  } catch (thrown) {
    throw new OrcrError("invalid_input", `Can't install the skill as ${path}: ${messageOf(thrown)}`, {
      hint: "Make that a place where you can write a file, then run this again.",
      details: { path },
    });
  }
}
