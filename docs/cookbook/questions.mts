// Runs a task, and passes the agent's questions and requests for approval on to you.
// Usage: npx tsx questions.mts TASK
import { createInterface } from "node:readline";
import { orcr } from "orcr";

const input = createInterface({ input: process.stdin });
const replies = input[Symbol.asyncIterator]();
async function askPerson(...lines: string[]): Promise<string> {
  console.log(lines.join("\n"));
  const { done, value } = await replies.next();
  if (done) throw new Error("No one answered. The agent is still waiting: see `orcr agent ls`.");
  return value;
}

let turn = await orcr.agent.ask({ permissions: "edit", prompt: process.argv[2] });

while (turn.blocked) {
  const { kind, message, questions } = turn.blocked;
  if (kind === "permission") {
    const allowed = (await askPerson(`${message} Allow? [y/N]`)) === "y";
    turn = await turn.agent.answer(allowed ? { allow: true } : { deny: true });
  } else {
    const answers: Record<string, string> = {};
    for (const { id, text, options } of questions) {
      answers[id] = await askPerson(text, ...options.map(({ label }) => `- ${label}`));
    }
    turn = await turn.agent.answer({ answers });
  }
}

input.close();
console.log(turn.text);
