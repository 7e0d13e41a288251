import { z } from "zod/v3";
import { type ResultKind, resultKind, timeSchema } from "../contract/envelope.js";
import { OrcrError } from "../contract/errors.js";
import { SCHEDULERS, type SchedulerReport, schedulerResult } from "../contract/loop.js";
import { requireUnconfined } from "../core/rights/rights.js";
import { isoTime } from "../os/time.js";
import { refuseInSandbox } from "../services/runtime/runtime.js";
import { tick } from "../services/upkeep/tick.js";
import { toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

const tickResult = resultKind("tick", () => ({
  started: z.array(z.string()).describe("The paths of the loop runs that it started or queued."),
  next_deadline: timeSchema.nullable().describe("When something is next due, if anything is."),
}));
const results: ResultKind<z.infer<typeof tickResult.schema> | SchedulerReport>[] = [tickResult, schedulerResult];

const ACTIONS = ["install", "uninstall", "print"] as const;

export default defineVerb({
  summary: "Repair what crashes have left, and start the loops that are due.",
  details:
    "A detached alarm runs it when something is due, but no alarm survives a restart. `--install` has the system " +
    "run it each minute: as a launchd agent, a systemd user timer or a crontab line, whichever is there.",
  examples: [
    ["Catch up after a restart", "orcr tick"],
    ["Keep loops going across restarts", "orcr tick --install"],
    ["See what that would write", "orcr tick --print | jq -r '.result.entries[].content'"],
  ],
  input: {
    install: toggle.describe("Have the system's scheduler run it each minute, for this ORCR_HOME."),
    uninstall: toggle.describe("Undo --install."),
    print: toggle.describe("Show what --install would write, and install nothing."),
    scheduler: z.enum(SCHEDULERS).optional().describe("The one to use for those. Default: the first that is there."),
  },
  exclusive: [[...ACTIONS]],
  results,
  errors: ["host_unavailable"],
  async run(input, context) {
    const action = ACTIONS.find((one) => input[one]);
    if (input.scheduler && !action) {
      throw new OrcrError("usage", "--scheduler needs --install, --uninstall or --print.", {
        hint: "To tick, give no flag.",
      });
    }
    const call = await context.connect({ despiteConfig: true });
    const { runtime } = call;
    refuseInSandbox(runtime);
    if (action) {
      requireUnconfined(call.caller, "use the system's scheduler");
      const { manageScheduler } = await import("../services/schedulers/index.js");
      return { kind: schedulerResult.kind, result: await manageScheduler(call, action, input.scheduler) };
    }
    const started = (await tick(runtime)).map(({ path }) => path);
    return { result: { started, next_deadline: isoTime(runtime.store.schedule.nextDeadline(Date.now())) } };
  },
});
