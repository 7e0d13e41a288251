// Migrates files one at a time, testing after each. As a workflow it goes on where it stopped.
// Usage: orcr workflow run migrate -- npx tsx migrate.mts GOAL TEST_COMMAND FILE...
import { orcr } from "orcr";

const [goal, tests, ...files] = process.argv.slice(2);

// On a resume this answer is replayed, so the prompts that quote it are the same too.
const plan = await orcr.agent.ask({
  profile: "explore",
  failBlocked: true,
  prompt: `Write short rules for this migration: ${goal}`,
});

for (const file of files) {
  await orcr.agent.ask({ check: tests, prompt: `Migrate ${file}, and no other file, by these rules: ${plan.text}` });
  console.log(`Migrated ${file}`);
}
