// Claude and Codex each try a task in a git worktree, and the change that passes the tests lands. If both do, a judge picks.
// Usage: npx tsx tournament.mts TASK TEST_COMMAND
import { orcr } from "orcr";
import { z } from "zod";

const [task, tests] = process.argv.slice(2);
const team = `tournament-${Date.now()}`;

// Losers are expected, so only the lack of a winner is a failure.
const tries = await Promise.allSettled(
  ["claude", "codex"].map((agent) =>
    orcr.agent.ask({ agent, path: `${team}/${agent}`, worktree: true, check: tests, prompt: task }),
  ),
);
for (const one of tries) if (one.status === "rejected") console.error(one.reason.message);
const passed = tries.flatMap((one) =>
  one.status === "fulfilled" && one.value.files_changed.length > 0 ? one.value.agent.ref : [],
);
if (passed.length === 0) throw new Error(`No change passed the tests. They are kept in ${team}.`);

let [winner] = passed;
if (passed.length > 1) {
  const { output } = await orcr.agent.ask({
    profile: "reviewer",
    schema: z.object({ winner: z.literal(passed) }),
    withChanges: passed,
    prompt: `Pick the better of these changes. The task was: ${task}`,
  });
  winner = output.winner;
}

await orcr.agent.land({ target: winner, squash: true, check: tests });
console.log(`Landed the change by ${winner.split("/").at(-1)}.`);
await orcr.agent.kill({ target: `${team}/*` });
await orcr.agent.rm({ target: `${team}/*`, force: true });
