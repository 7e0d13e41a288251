// Tries each approach in a git worktree of its own, and applies the best change that passes the tests.
// Usage, at the top of a repository: npx tsx tournament.mts TASK TEST_COMMAND APPROACH...
import { execFileSync } from "node:child_process";
import { OrcrError, orcr } from "orcr";
import { z } from "zod";

const [task, tests, ...approaches] = process.argv.slice(2);
const git = (args: string[], input?: Buffer) => execFileSync("git", args, { input, maxBuffer: 8_000_000 });

const { items } = await orcr
  .fanout({ items: approaches, worktree: true, check: tests, prompt: `Approach: {item}. Task: ${task}` })
  .catch((error) => {
    // Losers are expected, so only the lack of any result is a failure.
    if (error instanceof OrcrError && error.kind === "fanout") return error.result;
    throw error;
  });

const patches = new Map<number, Buffer>();
for (const { index, turn } of items) {
  const { worktree } = turn.agent;
  if (turn.semantic_outcome !== "validated" || !worktree || worktree.removed) continue;
  git(["-C", worktree.path, "add", "--all"]);
  patches.set(index, git(["-C", worktree.path, "diff", "--cached", "--binary", worktree.base]));
}
if (patches.size === 0) throw new Error("No change passed the tests.");

const changes = [...patches].map(([index, patch]) => `## ${index}\n${patch}`).join("\n");
const { output } = await orcr.agent.ask({
  profile: "reviewer",
  schema: z.object({ winner: z.literal([...patches.keys()]) }),
  prompt: `Pick the best of these changes by its number. The task was: ${task}\n${changes}`,
});
git(["apply"], patches.get(output.winner));
console.log(`Applied: ${approaches[output.winner]}`);

// orcr never deletes a worktree that has work in it.
for (const { turn } of items) {
  const { worktree } = turn.agent;
  if (!worktree || worktree.removed) continue;
  git(["worktree", "remove", "--force", worktree.path]);
  git(["branch", "-qD", worktree.branch]);
}
