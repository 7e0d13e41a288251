import { agentResult } from "../../contract/agent.js";
import type { ResultKind } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { type Turn, turnResult } from "../../contract/turn.js";
import { startedView } from "../../services/agents/started.js";
import { draftFork, forkIdle, forkWithTurn } from "../../services/start/fork.js";
import { resolveTarget } from "../../services/targets/agents.js";
import { awaitStarted } from "../../services/waits/await-turns.js";
import { START_ERRORS, settingFlags } from "../shared/agent-input.js";
import { target } from "../shared/inputs.js";
import { promptInput, readOptionalPrompt } from "../shared/prompt-input.js";
import { TURN_ERRORS, turnInput, turnRequest, waitInput, waiting } from "../shared/turn-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

const results: ResultKind<Turn | Pick<Turn, "agent">>[] = [turnResult, agentResult];

export default defineVerb({
  summary: "Start a new agent from a copy of another's conversation.",
  details:
    "The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt " +
    "this waits for the first turn. Without one the result is an idle `agent`.",
  examples: [["Try another way", 'orcr agent fork plan --name plan_b "Now assume that we keep the old schema"']],
  input: { target, ...promptInput, ...settingFlags("fork"), ...turnInput, ...waitInput },
  positionals: ["target", "prompt"],
  results,
  errors: [...TARGET_ERRORS, ...START_ERRORS, ...TURN_ERRORS],
  streams: "turns",
  async run(input, context) {
    const prompt = await readOptionalPrompt(input, context);
    const { schema, check, retries, onLimit, workItem, raw, image } = input;
    if (prompt === null && [schema, check, retries, onLimit, workItem, raw, image].some((flag) => flag !== undefined)) {
      throw new OrcrError(
        "usage",
        "--schema, --check, --retries, --on-limit, --work-item, --raw and --image need a prompt.",
        {
          hint: "Give one, or pass them to `orcr agent resume` when the fork takes its first turn.",
        },
      );
    }
    const request = await turnRequest(input, prompt ?? "", context);
    const call = await context.connect();
    const fork = await draftFork(call, resolveTarget(call, input.target), input, request);
    if (prompt !== null)
      return awaitStarted(call, await forkWithTurn(call, fork, request), waiting(input, request.options));
    const { id, replayed } = await forkIdle(call, fork, request);
    return { kind: agentResult.kind, result: { ...startedView(call.runtime, id), turn_number: null, replayed } };
  },
});
