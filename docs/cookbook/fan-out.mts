// Reviews each file with an agent of its own, then merges the reviews.
// Usage: npx tsx fan-out.mts FILE...
import { orcr } from "orcr";

const { items } = await orcr.fanout({
  items: process.argv.slice(2),
  profile: "reviewer",
  concurrency: 4,
  prompt: "Review {item}. List only real defects, with their line numbers.",
});

const reviews = items.map(({ item, turn }) => `## ${item}\n${turn.text}`).join("\n\n");
const merged = await orcr.agent.ask({
  profile: "reviewer",
  failBlocked: true,
  prompt: `Merge these reviews into one list without duplicates, the worst defect first.\n\n${reviews}`,
});
console.log(merged.text);
