import { z } from "zod/v3";
import { loopResult, OVERLAPS } from "../../contract/loop.js";
import { newPath } from "../../contract/path.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { addLoop } from "../../services/runs/loops.js";
import { requireRunnable } from "../../services/runs/programs.js";
import { nextTime, readSchedule } from "../../services/runs/schedule.js";
import { loopView } from "../../services/runs/views.js";
import { installedScheduler } from "../../services/schedulers/index.js";
import { workingDirectory } from "../../services/start/access.js";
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
    const now = Date.now();
    const schedule = readSchedule(input, now);
    const call = await context.connect();
    requireUnconfined(call.caller, "schedule a command");
    const cwd = workingDirectory(call, input.cwd);
    const env_file = input.envFile === undefined ? null : userPath(input.envFile, call);
    const fresh =
      env_file === null ? {} : await (await import("../../services/runs/env-file.js")).readEnvFile(env_file);
    requireRunnable(command, cwd, { ...call.env, ...fresh });
    const timing = { ...schedule, overlap, next_at: nextTime(schedule, now) };
    const loop = addLoop(call, { ...timing, name, command, cwd, env_file, limits: runLimits(input) });
    if ((await installedScheduler(call.env)) === null)
      call.warn(
        "After a restart, loops wait for the next orcr command. To have them go on by themselves: orcr tick --install",
      );
    return { result: { loop: loopView(call.runtime, loop) } };
  },
});
