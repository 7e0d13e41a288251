import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Action, nextAction, withoutNote } from "../model/script.js";
import { RpcError, request } from "./rpc.js";
import type { ScriptedSession } from "./session.js";

const OPTIONS = [
  { optionId: "allow-always", name: "Allow always", kind: "allow_always" },
  { optionId: "allow-once", name: "Allow once", kind: "allow_once" },
  { optionId: "reject-once", name: "Reject", kind: "reject_once" },
];

/**
 * Runs a prompt's script. Its own tools: `@tool stop {"reason"}` ends the turn at once, `@tool request {"method",
 * "params"}` says the client's reply, and `@tool settings` says the session's mode and model. `@tool updates [...]`
 * sends those updates, pausing at each number for that many milliseconds, and ends the turn. A string is a chunk.
 */
export async function runTurn(session: ScriptedSession, prompt: string, signal: AbortSignal) {
  if (prompt.trim().startsWith("/")) {
    session.say("ran a slash command");
    return { stopReason: "end_turn" };
  }
  const conversation = { prompts: session.addPrompt(prompt), toolResults: [] as string[] };
  if (withoutNote(prompt) === "") return { stopReason: "end_turn" };
  session.update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Reading the script." } });
  if (/^@crash$/m.test(prompt)) process.exit(70);
  while (true) {
    const { delayMs, action } = nextAction(conversation);
    await sleep(delayMs, undefined, { signal }).catch(() => {});
    if (signal.aborted) return { stopReason: "cancelled" };
    if (action.type === "error") {
      if (action.kind === "login") throw new RpcError(-32000, "Authentication required");
      throw new RpcError(-32603, action.kind === "limit" ? "You've hit your usage limit" : action.message);
    }
    if (action.type === "text") {
      session.say(action.text);
      return { stopReason: "end_turn" };
    }
    if (action.type === "tool" && action.name === "stop") return { stopReason: action.input.reason };
    if (action.type === "tool" && action.name === "updates") {
      for (const one of action.input) {
        if (typeof one === "number") await sleep(one);
        else session.update(typeof one === "string" ? chunk(one) : one);
      }
      return { stopReason: "end_turn" };
    }
    session.say("I will use a tool.");
    conversation.toolResults.push(await useTool(session, action, signal));
  }
}

const chunk = (text: string) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

async function useTool(session: ScriptedSession, action: Action, signal: AbortSignal) {
  const toolCallId = randomUUID();
  const announce = (call: object) => session.update({ sessionUpdate: "tool_call", toolCallId, ...call });
  const finish = (status: string, text: string) => {
    const content = [{ type: "content", content: { type: "text", text } }];
    session.update({ sessionUpdate: "tool_call_update", toolCallId, status, content });
    return text;
  };
  const approved = async () => {
    if (process.argv.includes("--never-ask")) return true;
    const params = { sessionId: session.id, toolCall: { toolCallId }, options: OPTIONS };
    return (await request("session/request_permission", params)).outcome.optionId === "allow-once";
  };

  if (action.type === "shell") {
    announce({ kind: "execute", title: action.command, rawInput: { command: action.command } });
    if (!(await approved())) return finish("failed", "rejected");
    const output = await new Promise<string>((done) =>
      exec(action.command, { cwd: session.cwd, signal }, (_, stdout) => done(stdout)),
    );
    return finish("completed", output);
  }
  if (action.type === "write") {
    const path = resolve(session.cwd, action.file);
    announce({ kind: "edit", title: "Edit File", locations: [{ path }] });
    if (!(await approved())) return finish("failed", "rejected");
    writeFileSync(path, action.text);
    return finish("completed", "written");
  }
  announce({ title: action.type === "tool" ? action.name : "Ask" });
  if (action.type === "ask") return finish("completed", await ask(toolCallId, action));
  if (action.name === "settings") return finish("completed", `${session.mode} ${session.model}`);
  return finish("completed", JSON.stringify(await request(action.input.method, action.input.params)));
}

async function ask(toolCallId: string, { question, options: labels }: Extract<Action, { type: "ask" }>) {
  const options = labels.map((label, index) => ({ id: `option-${index}`, label }));
  const { outcome } = await request("cursor/ask_question", {
    toolCallId,
    questions: [{ id: "q1", prompt: question, options }],
  });
  if (outcome.outcome !== "answered") return outcome.reason ?? outcome.outcome;
  const chosen = options.filter(({ id }) => outcome.answers[0].selectedOptionIds.includes(id));
  return chosen.map(({ label }) => label).join(", ");
}
