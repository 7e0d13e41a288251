import { keyFor } from "../../core/keys/keys.js";
import type { Reply } from "../../core/requests/answer.js";
import type { Started } from "../../core/requests/start.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import type { AgentRow } from "../../store/agents.js";
import { type Call, requireMayDirect } from "../runtime/call.js";
import { reopeningOf } from "../runtime/caller-environment.js";
import { dispatch } from "../runtime/dispatch.js";
import type { TurnRequest } from "../start/draft.js";
import { openWait } from "../waits/watch.js";

export function answerAgent(
  call: Call,
  agent: AgentRow,
  reply: Reply,
  { key: given, awaited }: Pick<TurnRequest, "key" | "awaited">,
): Started {
  const { caller, runtime } = call;
  requireMayDirect(call, agent.settings);
  if (reply.allow) requireUnconfined(caller, "approve what goes beyond them");
  const reopening = { ...reopeningOf(call, agent), recover: true };
  const key = keyFor(runtime.store, caller, given, {
    named: { verb: "answer", target: agent.id, answer: reply },
    released: () => ({ request: ["answer", agent.id, reply] }),
    step: ["answer", agent.path, reply],
  });
  const seen = runtime.store.turns.openOf(agent.id);
  const wait = awaited ? openWait(call).wait : null;
  return dispatch(runtime, { type: "AnswerGiven", caller, agent, reply, seen, reopening, key, wait });
}
