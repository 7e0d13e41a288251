import { OrcrError } from "../contract/errors.js";
import { LIMITS } from "../contract/limits.js";
import { FINDING_SCHEMA, verificationResult, verifyClaim } from "../services/teams/skeptics.js";
import { agentRequest, endingWithTurn, START_ERRORS, settingFlags } from "./shared/agent-input.js";
import { commaList, count, text } from "./shared/inputs.js";
import { promptInput, readPrompt } from "./shared/prompt-input.js";
import { TURN_ERRORS, teamInput, turnInput, turnRequest } from "./shared/turn-input.js";
import { defineVerb } from "./shared/verb.js";

// The first four are redefined for a team. The next three are taken out only to come later in the help.
const { name, path, agent, maxBudgetUsd, network, allowHost, trustProject, ...skepticInput } = settingFlags("verify");
const { timeout, image, env, retries, onLimit } = turnInput;

export default defineVerb({
  summary: "Have independent read-only agents try to refute a claim.",
  details:
    "`result.verdict` is `refuted` if most skeptics refute the claim, `upheld` if most uphold it and none refutes it, " +
    "and otherwise `inconclusive`. A skeptic that failed is no vote. Any verdict is ok, except one that failures left " +
    "inconclusive, so test `result.verdict` rather than the exit code.",
  examples: [
    ["Check a claim", 'orcr verify -p "Every query in src/db is parameterised" | jq -r .result.verdict'],
    ["Across providers", 'orcr verify -a claude,codex --skeptics 4 -p "The cache is safe to share between threads"'],
  ],
  input: {
    ...promptInput,
    skeptics: count
      .max(LIMITS.skeptics)
      .optional()
      .describe("How many. Default: 3, or one a provider if that is more."),
    agent: commaList(text).optional().describe("The providers, such as claude,codex, which the skeptics take in turn."),
    ...skepticInput,
    ...{ network, allowHost, trustProject },
    ...{ timeout, image, env, retries, onLimit },
    ...teamInput,
  },
  positionals: ["prompt"],
  results: [verificationResult],
  errors: [...START_ERRORS, ...TURN_ERRORS],
  streams: "turns",
  async run({ agent: providers = [], skeptics, ...input }, context) {
    if (new Set(providers).size > 1 && (input.model ?? input.effort)) {
      throw new OrcrError("usage", "A model or an effort means something to one provider only.", {
        hint: "Set each one's instead: orcr config set providers.NAME.model MODEL",
      });
    }
    const base = await agentRequest({ ...endingWithTurn(input), permissions: "read_only" }, context);
    const turn = await turnRequest({ ...input, schema: FINDING_SCHEMA }, await readPrompt(input, context), context);
    return verifyClaim(context, base, turn, { providers, skeptics, waitMs: input.wait ?? null });
  },
});
