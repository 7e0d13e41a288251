import type { Owner } from "../../core/turns/worktree.js";
import { type CommandOptions, runCommand } from "../runtime/user-command.js";
import { gitIn } from "./git.js";
import { providedTo, saveProvided, stampsIn } from "./provided.js";
import { listLooseFiles } from "./work.js";

/** Runs the worktree's `--setup` unless it has succeeded there, and notes the files that it makes. Gives why it failed. */
export async function runSetup(owner: Owner, conditions: Omit<CommandOptions, "cwd">): Promise<string | null> {
  const { setup, cwd } = owner.settings;
  const { beforeSetup, ...provided } = providedTo(owner);
  if (setup === null || provided.isSetUp) return null;
  const git = await gitIn(owner, conditions.env);
  const look = async (): Promise<Map<string, string>> => {
    const loose = await listLooseFiles(owner, git);
    return new Map(
      stampsIn(
        owner.worktree.path,
        loose.map(({ path }) => path),
      ),
    );
  };
  const before = beforeSetup ? new Map(beforeSetup) : await look();
  saveProvided(owner, { ...provided, beforeSetup: [...before] });
  const reason = await runCommand("setup", setup, { ...conditions, cwd });
  const touched = new Map([...(await look())].filter(([path, stamp]) => before.get(path) !== stamp));
  const copied = new Map(provided.copied.map(([path, stamp]) => [path, touched.get(path) ?? stamp]));
  const made = [...provided.made, ...touched].filter(([path]) => !copied.has(path));
  saveProvided(owner, { ...provided, copied: [...copied], made, isSetUp: reason === null });
  return reason;
}
