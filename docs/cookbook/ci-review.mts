// Reviews a branch whose author you trust. Exits 0 if it is clean, 1 if it has defects, and 2 if it was not reviewed.
// Usage: npx tsx ci-review.mts BASE_BRANCH
import { execFileSync } from "node:child_process";
import { OrcrError, orcr } from "orcr";
import { z } from "zod";

// A cancelled job interrupts the turn, which would otherwise run on.
const cancelled = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => cancelled.abort());

try {
  const diff = execFileSync("git", ["diff", `${process.argv[2]}...HEAD`], { maxBuffer: 8_000_000 });
  const { output } = await orcr.agent.ask({
    profile: "reviewer",
    timeout: "15m",
    schema: z.object({ defects: z.array(z.string()) }),
    prompt: `List the defects that should stop this change from being merged, each as FILE:LINE: WHAT.\n\n${diff}`,
    signal: cancelled.signal,
  });
  console.log(output.defects.join("\n") || "No defects found.");
  process.exitCode = output.defects.length > 0 ? 1 : 0;
} catch (error) {
  // No login, a rate limit, a timeout, a question, an answer in the wrong form: none of these is a pass.
  console.error(error instanceof OrcrError ? `${error.code}: ${error.message}` : error);
  console.log("Not reviewed.");
  process.exitCode = 2;
}
