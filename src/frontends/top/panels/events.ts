import type { AgentEvent } from "../../../contract/event.js";
import type { Line } from "../../../services/tree/line.js";

/** An event in a few words. Null for bookkeeping, which would crowd out what the agent did. */
export function describeEvent({ type, data }: AgentEvent, cwd: string): Line | null {
  switch (type) {
    case "turn":
      return [["prompt ", "blue"], [data.task]];
    case "message":
      return [["said ", "green"], [data.text]];
    case "tool_call":
      return [[`${data.name} `, "cyan"], [gist(data.input, cwd)]];
    case "tool_result":
      return data.is_error ? [["tool failed ", "red"], [data.output]] : null;
    case "denied":
      return [[`denied ${data.tool} `, "red"], [gist(data.input, cwd)]];
    case "blocked":
      return [[data.kind === "question" ? "asked " : "blocked ", "yellow"], [data.message]];
    case "answer":
      return [["answered ", "blue"], [`by ${data.from}`]];
    case "mail":
      return [["mail ", "blue"], [`from ${data.from}: ${data.state}`]];
    case "notice":
      return [["notice ", "yellow"], [data.message]];
    case "retry":
      return [["retry ", "yellow"], [data.reason]];
    case "deferred":
      return [["deferred ", "yellow"], [`until ${data.until}`]];
    case "mode":
      return [["permissions ", "blue"], [data.permissions]];
    case "outcome":
      return [[`turn ${data.status}`, data.error ? "red" : "green"]];
    default:
      return null;
  }
}

/** A tool's first text argument is nearly always its command, file or query. */
function gist(input: unknown, cwd: string): string {
  const texts = typeof input === "string" ? [input] : Object.values(Object(input));
  const text = texts.find((value) => typeof value === "string") ?? JSON.stringify(input ?? {});
  return text.startsWith(`${cwd}/`) ? text.slice(cwd.length + 1) : text;
}
