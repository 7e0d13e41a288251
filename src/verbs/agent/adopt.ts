import { agentResult } from "../../contract/agent.js";
import { startedView } from "../../services/agents/started.js";
import { adoptSession } from "../../services/transfer/adopt.js";
import { agentInput, agentRequest, START_ERRORS } from "../shared/agent-input.js";
import { text } from "../shared/inputs.js";
import { turnInput, turnRequest } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

const { surface, agent, cwd, ...settings } = agentInput;

export default defineVerb({
  summary: "Give a path to a session that was begun without orcr.",
  details:
    "The result is an idle agent, with the settings that a new one would get. No model is asked anything. Close the " +
    "session where it is open before you resume it here.",
  examples: [
    ["Take over a session", "orcr agent adopt -a claude --session 4b0fd1af-6431-4b22-b1a3-02fef9e90fb3 --name fix"],
  ],
  input: {
    agent: text.describe("The provider that has the session."),
    session: text.regex(/^\w[^/\\]{0,199}$/, "expected a session's id").describe("The provider's own id for it."),
    cwd: cwd.describe("Where it works. Default: where the session was begun if the provider records that, else here."),
    ...settings,
    timeout: turnInput.timeout.describe("End each turn, and the agent, after running this long."),
    fallback: turnInput.fallback,
    env: turnInput.env,
    key: turnInput.key.describe("Idempotency key: the same key again returns the same agent."),
  },
  results: [agentResult],
  errors: [...START_ERRORS, "transcript_unavailable", "agent_failed"],
  async run(input, context) {
    const request = { ...(await agentRequest(input, context)), agent: input.agent };
    const { env, key } = await turnRequest(input, "", context);
    const call = await context.connect();
    const { id, replayed } = await adoptSession(call, { request, sessionId: input.session, env, key });
    return { result: { ...startedView(call.runtime, id), turn_number: null, replayed } };
  },
});
