import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { turnResult } from "../../contract/turn.js";
import { answerAgent } from "../../services/start/start.js";
import { resolveTarget } from "../../services/targets/agents.js";
import { awaitStarted } from "../../services/waits/await-turns.js";
import { target, text, toggle } from "../shared/inputs.js";
import { promptInput, readOptionalPrompt } from "../shared/prompt-input.js";
import { TURN_ERRORS, turnInput, waitInput, waiting } from "../shared/turn-input.js";
import { jsonArgument, readJsonArgument } from "../shared/user-files.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Answer a blocked turn, and wait for it.",
  details:
    "The text is an option's label or free text; with `--deny` it is the reason. It works at any time, also when " +
    "no process holds the question any more.",
  examples: [
    ["Answer a question", "orcr agent answer plan Postgres"],
    ["Answer several", `orcr agent answer plan --answers '{"q1": "Postgres", "q2": ["Linux", "macOS"]}'`],
    ["Approve a tool call", "orcr agent answer fixer --allow"],
  ],
  input: {
    target,
    ...promptInput,
    answers: jsonArgument
      .optional()
      .describe("A JSON object of answers by question id; a list where several are allowed."),
    allow: toggle.describe("Approve the tool call."),
    deny: toggle.describe("Refuse the tool call. The turn goes on without it, or under a profile fails."),
    key: turnInput.key,
    ...waitInput,
  },
  positionals: ["target", "prompt"],
  results: [turnResult],
  errors: [...TARGET_ERRORS, "key_conflict", ...TURN_ERRORS],
  streams: "turns",
  async run(input, context) {
    const reply = await readOptionalPrompt(input, context);
    if ([input.allow, input.deny, input.answers, reply !== null && !input.deny].filter(Boolean).length !== 1) {
      throw new OrcrError("usage", "Give one answer: a text, --answers, --allow or --deny.", {
        hint: "`orcr agent wait TARGET` shows what is asked, in result.turns[0].blocked.",
      });
    }
    const byQuestion = z.record(z.union([text, z.array(text)])).describe('Write it as {"q1": "an answer"}.');
    const answers =
      input.answers === undefined ? null : await readJsonArgument("--answers", input.answers, byQuestion, context);
    const call = await context.connect();
    const allow = input.allow || (input.deny ? false : null);
    const request = { key: input.key ?? null, awaited: input.wait !== 0 };
    const started = answerAgent(call, resolveTarget(call, input.target), { text: reply, answers, allow }, request);
    return awaitStarted(call, started, waiting(input, started.turn.options));
  },
});
