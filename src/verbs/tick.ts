import { z } from "zod/v3";
import { forgetStrayEnvironments } from "../agents/environment-file.js";
import { repairExports } from "../agents/exports.js";
import { ROOT_MAIL_MS } from "../agents/mailbox.js";
import { transition } from "../agents/transition.js";
import { resultKind, timeSchema } from "../contract/envelope.js";
import { clearFreeLocks } from "../os/lock.js";
import { isoTime } from "../os/time.js";
import { defineVerb } from "./shared/verb.js";

const tickResult = resultKind("tick", () =>
  z.object({ next_deadline: timeSchema.nullable().describe("When something is next due, if anything is.") }),
);

export default defineVerb({
  summary: "Repair what crashes have left, and do what is due.",
  details:
    "Every verb does most of this first, and a detached alarm runs it when something is due, so it is rarely needed.",
  examples: [["Catch up after a restart", "orcr tick"]],
  input: {},
  results: [tickResult],
  errors: [],
  async run(_input, context) {
    const { runtime } = await context.connect({ despiteConfig: true });
    transition(runtime, (tx) => {
      forgetStrayEnvironments(tx);
      repairExports(tx);
      tx.store.inputs.expire(tx.now - ROOT_MAIL_MS);
    });
    clearFreeLocks(runtime.home.path("locks"));
    return { result: { next_deadline: isoTime(runtime.store.schedule.nextDeadline()) } };
  },
});
