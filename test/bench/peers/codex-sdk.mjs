// Usage: codex-sdk.mjs COUNT PROMPT [SESSION]. Prints each turn's session and answer.
import { Codex } from "@openai/codex-sdk";

const [count, prompt, session] = process.argv.slice(2);
const codex = new Codex({ codexPathOverride: process.env.CODEX_PATH });
const options = { sandboxMode: "danger-full-access", approvalPolicy: "never" };

async function turn() {
  const thread = session ? codex.resumeThread(session, options) : codex.startThread(options);
  const { finalResponse } = await thread.run(prompt);
  console.log(thread.id, finalResponse);
}

await Promise.all(Array.from({ length: Number(count) }, turn));
