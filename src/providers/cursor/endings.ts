import { blockedOn, type Ending } from "../../contract/session.js";
import type { TurnWatcher } from "../acp/watcher.js";
import { agentFailed, stoppedAt } from "../shared/endings.js";

// Cursor catches an error of its API, sends it as the last chunk of its message, and says `end_turn`. That chunk is the
// whole error after a blank line, which tells it from a model's words about one.

const LOGIN = /^Please sign in to continue$|^Error: (\w+: )?\[unauthenticated\]/;
const LIMIT = /^(Upgrade your plan|Add a payment method) to continue$|^Error: (\w+: )?\[resource_exhausted\]/;
/** The error's class, which some releases minify, or its code. */
const NAMED = /^Error: (?:(\w*Error|\w{1,2}):|\[(\w+)\]) /;
const TRANSIENT = /^Error: (RetriableError:|(\w+: )?\[(unavailable|deadline_exceeded|aborted|internal)\])/;
const ACTION_REQUIRED = /^Check your settings to continue$|^Request blocked .*usage guidelines/s;

export function watch(): TurnWatcher {
  let last = "";
  let chunks = 0;
  return {
    onUpdate(update) {
      if (update.sessionUpdate === "tool_call") last = "";
      else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
        last = update.content.text;
        chunks += 1;
      }
    },
    // An error that is all it says doesn't show that its model had the prompt.
    noticeIn: ({ sessionUpdate }) =>
      sessionUpdate === "agent_message_chunk" && chunks === 1 && errorOf(last) ? { message: null } : null,
    corrections: ({ model }) => ({
      ending: errorOf(last),
      // It doesn't say which model it chose.
      model: /^(auto|default)(\[|$)/.test(model ?? "") ? null : model,
    }),
  };
}

function errorOf(chunk: string): Ending | undefined {
  if (!chunk.startsWith("\n\n")) return undefined;
  const text = chunk.trim();
  if (LOGIN.test(text)) return stoppedAt(blockedOn("login", text));
  if (LIMIT.test(text)) return stoppedAt(blockedOn("limit", text));
  const [, name, code] = NAMED.exec(text) ?? [];
  const stop_reason = name ?? code ?? (ACTION_REQUIRED.test(text) ? "ActionRequiredError" : undefined);
  if (stop_reason === undefined) return undefined;
  const extras = { retryable: TRANSIENT.test(text), details: { stop_reason } };
  return agentFailed(`cursor failed: ${text}`, extras);
}
