// Claude does a task, and Codex reviews it until it passes, three times at most.
// Usage: npx tsx review-loop.mts TASK
import { orcr } from "orcr";
import { z } from "zod";

const task = process.argv[2];

const { agent: author } = await orcr.agent.ask({
  agent: "claude",
  failBlocked: true,
  prompt: `Do this, and don't commit: ${task}`,
});

for (let round = 1; ; round++) {
  // A new reviewer each round has no earlier opinion to defend.
  const review = await orcr.agent.ask({
    agent: "codex",
    profile: "reviewer",
    schema: z.object({ problems: z.array(z.string()) }),
    withChanges: author.id,
    prompt: `Review these changes. List only problems that must be fixed. The task was: ${task}`,
  });
  const problems = review.output.problems.join("\n");
  if (problems === "" || round === 3) {
    console.log(problems === "" ? `Approved in round ${round}.` : `Not approved: ${problems}`);
    process.exitCode = problems === "" ? 0 : 1;
    break;
  }
  await author.resume({ failBlocked: true, prompt: `Fix what a reviewer found: ${problems}` });
}
