import { exportAgents, exportResult } from "../../services/transfer/export.js";
import { targets, text, toggle } from "../shared/inputs.js";
import { userPath } from "../shared/user-files.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Write agents' turns, keys, changes and sessions to one file, for another machine.",
  details:
    "The file has no environment and no login. Nothing is written if an agent is queued or working, or if the " +
    "file would hold a known secret.",
  examples: [
    ["One agent", "orcr agent export review/auth --out review.json"],
    ["A fan-out, with its key", "orcr agent export 'migrate/*' --out migrate.json"],
  ],
  input: {
    target: targets,
    out: text
      .refine((file) => file !== "-", "expected a file, since stdout has the envelope")
      .describe("The file to write. It replaces only an earlier export."),
    withoutSession: toggle.describe(
      "Leave out the provider's sessions. The turns can then be replayed, but not resumed.",
    ),
  },
  positionals: ["target"],
  results: [exportResult],
  errors: [
    ...TARGET_ERRORS,
    "invalid_state",
    "unsupported",
    "limit_exceeded",
    "transcript_unavailable",
    "integration_missing",
    "agent_failed",
    "timeout",
  ],
  async run({ target, out, withoutSession }, context) {
    return exportAgents(await context.connect(), {
      targets: target,
      file: userPath(out, context),
      withSession: !withoutSession,
    });
  },
});
