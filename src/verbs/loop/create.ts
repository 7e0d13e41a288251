import { z } from "zod/v3";
import { loopResult, OVERLAPS } from "../../contract/loop.js";
import { newPath } from "../../contract/path.js";
import { addLoop } from "../../services/runs/loops.js";
import { readSchedule } from "../../services/runs/schedule.js";
import { text } from "../shared/inputs.js";
import { limitsInput, newName, runCwd, runLimits, words } from "../shared/run-input.js";
import { userPath } from "../shared/user-files.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Start a run of a command on a schedule.",
  details:
    "Each run gets this directory and this environment, and `ORCR_LOOP_DATA_DIR`, which all the loop's runs share. " +
    "No daemon is involved. For loops to go on by themselves after a restart, run `orcr tick --install` once.",
  examples: [
    ["Triage on weekdays", 'orcr loop create triage "0 9 * * mon-fri" --tz Europe/Berlin --timeout 1h -- ./triage.sh'],
    ["Look again later", 'orcr loop create recheck --once-at 90m -- orcr agent ask "Is the deploy healthy?"'],
  ],
  input: {
    name: newName.describe("The loop's name. A run's path is NAME/rXXXXX."),
    cron: text.max(500).optional().describe("Five fields, or six with seconds first, or a name such as @daily."),
    command: words.describe("The program and its arguments. No shell reads them."),
    onceAt: text
      .max(100)
      .optional()
      .describe("Run once, at a time such as 2031-05-01T09:00, or after a delay such as 90m."),
    tz: text.optional().describe("The schedule's time zone, such as Europe/Berlin. Default: this machine's."),
    overlap: z
      .enum(OVERLAPS)
      .optional()
      .describe("When a run is still going: skip the time (default), or queue one run."),
    cwd: runCwd,
    envFile: text.optional().describe("A dotenv file, read afresh for each run, over this environment."),
    ...limitsInput,
  },
  positionals: ["name", "cron", "command"],
  trailing: "command",
  results: [loopResult],
  errors: ["path_in_use", "invalid_state"],
  async run(input, context) {
    const { name, command, overlap = "skip" } = input;
    newPath(`${name}/r{rand}`);
    const schedule = readSchedule(input, Date.now());
    const env_file = input.envFile === undefined ? null : userPath(input.envFile, context);
    const loop = { ...schedule, name, command, overlap, env_file, limits: runLimits(input) };
    return addLoop(await context.connect(), loop, input.cwd);
  },
});
