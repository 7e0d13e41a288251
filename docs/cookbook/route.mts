// Classifies a ticket, and gives it to an agent with only the rights that its kind needs.
// Usage: npx tsx route.mts <TICKET_FILE
import { text } from "node:stream/consumers";
import { orcr } from "orcr";
import { z } from "zod";

const ROUTES = {
  bug: { profile: "edit", job: "Fix this bug, with a test" },
  question: { profile: "explore", job: "Answer this question from the code" },
};
const ticket = await text(process.stdin);

const { output } = await orcr.agent.ask({
  profile: "explore",
  schema: z.object({ kind: z.enum(["bug", "question", "other"]) }),
  prompt: `Classify this ticket: ${ticket}`,
});

if (output.kind === "other") console.log("Left for a person.");
else {
  const { profile, job } = ROUTES[output.kind];
  console.log((await orcr.agent.ask({ profile, failBlocked: true, prompt: `${job}: ${ticket}` })).text);
}
