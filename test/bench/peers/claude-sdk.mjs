// Usage: claude-sdk.mjs COUNT PROMPT [SESSION]. Prints each turn's session and answer.
import { query } from "@anthropic-ai/claude-agent-sdk";

const [count, prompt, resume] = process.argv.slice(2);
const options = {
  resume,
  pathToClaudeCodeExecutable: process.env.CLAUDE_CODE_EXECUTABLE,
  systemPrompt: { type: "preset", preset: "claude_code" },
  permissionMode: "bypassPermissions",
  allowDangerouslySkipPermissions: true,
};

async function turn() {
  for await (const message of query({ prompt, options })) {
    if (message.type === "result") console.log(message.session_id, message.result);
  }
}

await Promise.all(Array.from({ length: Number(count) }, turn));
