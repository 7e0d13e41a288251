// Fixes each file in a git worktree of its own, and lands each fix that passes the tests as one commit.
// Usage: npx tsx fix-and-land.mts TASK TEST_COMMAND FILE...
import { OrcrError, orcr } from "orcr";

const [task, tests, ...files] = process.argv.slice(2);
const team = `fix-${Date.now()}`;

// One that fails holds up no other, and the landing reports it.
await orcr
  .fanout({ path: team, items: files, worktree: true, check: tests, prompt: `In {item}: ${task}` })
  .catch((error) => {
    if (!(error instanceof OrcrError && error.kind === "fanout")) throw error;
  });

const { landings } = await orcr.agent
  .land({ target: `${team}/*`, squash: true, check: tests, resolve: true })
  .catch((error) => {
    if (!(error instanceof OrcrError && error.kind === "landings")) throw error;
    console.error(error.message);
    process.exitCode = error.exitCode;
    return error.result;
  });
for (const { path, status } of landings) console.log(`${path}: ${status}`);
