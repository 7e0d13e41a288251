import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { userHome } from "../../os/environment.js";
import { isSpecialFile, readOwnFile } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { distPath } from "../../os/processes/programs.js";
import { BUILT_IN_PROVIDERS } from "../../providers/registry.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";

/** The Agent Skills format wants a skill's folder to have its name. */
const SKILL_NAME = "orcr";
const SKILL_FILE = `${SKILL_NAME}/SKILL.md`;

/** The skill that came with this orcr. */
export function readSkill(): { name: string; path: string; text: string } {
  const path = distPath(`../contract/skill/${SKILL_FILE}`);
  return { name: SKILL_NAME, path, text: readFileSync(path, "utf8") };
}

const fileSchema = z.object({
  provider: z.string(),
  path: z.string(),
  status: z.enum(["created", "updated", "unchanged"]),
  backup: z.string().nullable().describe("Where the different file that was there has gone."),
});

export const installationResult = resultKind("skill_installation", () => ({ files: z.array(fileSchema) }));

/** Copies the skill to each provider's folder of skills, in the user's home or in this project. */
export async function installSkill(
  call: Call,
  { project }: { project?: boolean },
): ReportOf<typeof installationResult> {
  const { caller, runtime, env, cwd } = call;
  refuseInSandbox(runtime);
  requireUnconfined(caller, "install a skill");
  const { text } = readSkill();
  const files = BUILT_IN_PROVIDERS.flatMap(({ name, skills }) => {
    if (!skills) return [];
    const moved = !project && skills.homeVariable && env[skills.homeVariable];
    const path = resolve(moved || resolve(project ? cwd() : userHome(env), skills.folder), "skills", SKILL_FILE);
    return { provider: name, path, ...writeSkill(path, text) };
  });
  return { result: { files } };
}

/** A file that differs is kept as a backup. */
function writeSkill(path: string, text: string): Pick<z.infer<typeof fileSchema>, "status" | "backup"> {
  try {
    if (isSpecialFile(path)) throw new Error("it is not a regular file.");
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
