import { runResult } from "../../contract/run.js";
import { awaitRun, startWorkflow } from "../../services/runs/workflows.js";
import { text, toggle, wait } from "../shared/inputs.js";
import { limitsInput, newName, RUN_ERRORS, runCwd, runLimits, words } from "../shared/run-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Run a program as a workflow that can be resumed, and wait for it.",
  details:
    "The program calls orcr as any script does, and each call that starts a turn is a step. With no command, NAME " +
    "is a file in `.orcr/workflows/` or `$ORCR_HOME/workflows/`. What it prints is `result.stdout`. A signal pauses the run.",
  examples: [
    ["Run a script", "orcr workflow run audit --max-budget-usd 20 -- ./audit.sh src/"],
    ["Run a saved one in the background", "orcr workflow run audit --arg src/ --detach | jq -r .result.run.ref"],
    ["Let a CI retry go on from the last try", 'orcr workflow run audit --key "$CI_PIPELINE_ID"'],
  ],
  input: {
    name: newName.describe("The workflow's name. The run's path is NAME/rXXXXX."),
    command: words.optional().describe("The program and its arguments. No shell reads them."),
    arg: words.optional().describe("An argument to add, as for a saved workflow."),
    cwd: runCwd,
    ...limitsInput,
    key: text.max(512).optional().describe("Idempotency key: the same key again joins, replays or resumes this run."),
    detach: toggle.describe("Return at once, and let it outlive the agent or run that starts it."),
    wait,
  },
  positionals: ["name", "command"],
  trailing: "command",
  results: [runResult],
  errors: [...TARGET_ERRORS, "key_conflict", "limit_exceeded", "invalid_state", ...RUN_ERRORS],
  streams: "turns",
  async run(input, context) {
    const { detach = false } = input;
    const call = await context.connect();
    const { run, replayed } = await startWorkflow(call, { ...input, detach, limits: runLimits(input) });
    return awaitRun(call, run, { waitMs: input.wait ?? (detach ? 0 : null), started: !replayed, replayed });
  },
});
