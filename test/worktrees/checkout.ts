import { join } from "node:path";
import { expect } from "vitest";
import type { MachineOptions, SpawnOptions } from "../support/machine.js";
import { createWorld, holding } from "../support/world.js";

export type Checkout = Awaited<ReturnType<typeof createCheckout>>;

export const NOTHING = { branches: [], registered: 0, folders: 0 };

/** A world whose cwd is a repository with one commit. */
export async function createCheckout(options?: MachineOptions) {
  const world = await createWorld(options);
  /** The output of a script that must succeed. */
  async function script(lines: string, spawn?: SpawnOptions) {
    const { code, stdout, stderr } = await world.sh(`set -e; ${lines}`, spawn);
    expect(code, stderr).toBe(0);
    return stdout.trim();
  }
  const git = (words: string) => script(`git ${words}`);
  /** Commits these files on the checkout's branch. */
  async function commit(files: Record<string, string>, message = "mine") {
    for (const [path, content] of Object.entries(files)) world.write(path, content);
    await git(`add -f ${Object.keys(files).join(" ")}; git commit -qm ${message} ${Object.keys(files).join(" ")}`);
    return git("rev-parse HEAD");
  }
  world.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
  await git("init -q");
  const worktrees = join(world.orcrHome, "worktrees");
  return {
    ...world,
    script,
    git,
    commit,
    base: await commit({ "lib/a.txt": "committed\n", ".gitignore": "*.log\n" }, "first"),
    /** An agent that has run this script in a worktree, and has ended. */
    async work(path: string, lines: string, flags = "", spawn: SpawnOptions = {}) {
      return (await world.ok(`agent ask --worktree --path ${path} ${flags}`, `Do ${path}\n@sh ${lines}`, spawn)).agent;
    },
    /** The subjects on a branch's line of first parents, oldest first. */
    log: async (branch = "HEAD") => (await git(`log --first-parent --reverse --format=%s ${branch}`)).split("\n"),
    status: (folder = ".") => git(`-C ${folder} status --short --untracked-files=all`),
    /** What orcr has left in the repository and in its home. */
    leftovers: async () => ({
      branches: (await git("branch --list 'orcr/*' --format '%(refname:short)'")).split("\n").filter(Boolean),
      registered: (await git("worktree list")).split("\n").length - 1,
      folders: world.exists(worktrees) ? world.names(worktrees).length : 0,
    }),
    quiet: () => expect.poll(() => world.processes().filter(({ role }) => !role?.startsWith("alarm"))).toEqual([]),
    /** A command that waits, with no clock involved, until `open` is called. */
    hold(name = "hold") {
      const [reached, opened] = [`${world.home}/${name}.reached`, `${world.home}/${name}.open`];
      return {
        command: holding(reached, opened),
        reached: () => expect.poll(() => world.exists(reached), { message: `reaching ${name}` }).toBe(true),
        open: () => world.write(opened, ""),
      };
    },
  };
}
