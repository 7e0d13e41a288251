import { z } from "zod/v3";
import { resultKind } from "../../contract/envelope.js";
import { type Failure, failure } from "../../contract/errors.js";
import type { Outcome } from "./attempt.js";

export const landingsResult = resultKind("landings", () => ({
  landings: z.array(
    z.object({
      id: z.string().uuid(),
      path: z.string(),
      status: z.enum(["landed", "empty", "conflict", "rejected"]),
      into: z.string().describe("The branch, or HEAD for a checkout that is on none."),
      commit: z.string().nullable().describe("Where it moved the branch to. Null unless it landed."),
      conflicts: z.array(z.string()).describe("Paths from the top of the repository."),
      reason: z.string().nullable().describe("Why it did not land."),
      retries: z.number().int().describe("How often --resolve sent it back to the agent."),
    }),
  ),
}));
export type Landing = z.output<typeof landingsResult.schema>["landings"][number];

export interface Tried {
  landing: Landing;
  outcome: Outcome;
}
/** Of those that apply, the first is the error of the whole call. */
const ERROR_ORDER = ["not_permitted", "merge_conflict", "output_invalid"] as const;

export function failureOf(tried: Tried[]): Failure | null {
  const failed = tried.filter(({ landing }) => landing.reason !== null);
  const first = ERROR_ORDER.flatMap((code) => failed.filter(({ outcome }) => codeOf(outcome) === code))[0];
  if (!first) return null;
  const { landing, outcome } = first;
  const landings = failed.map((one) => one.landing);
  const files = [...new Set(landings.flatMap(({ conflicts }) => conflicts))].sort();
  const opening =
    tried.length === 1
      ? `${landing.path} did not land.`
      : `${failed.length} of ${tried.length} did not land. At ${landing.path}:`;
  return failure(codeOf(outcome), `${opening} ${landing.reason}`, {
    hint: `${nextStep(first)} Its work is kept.`,
    details: { paths: landings.map(({ path }) => path), files },
  });
}

function codeOf(outcome: Outcome): (typeof ERROR_ORDER)[number] {
  if (outcome.status === "conflict") return "merge_conflict";
  return "refusal" in outcome && outcome.refusal?.code === "not_permitted" ? "not_permitted" : "output_invalid";
}

function nextStep({ landing: { path, retries }, outcome }: Tried): string {
  if (retries > 0) return `Tell it what to do with \`orcr agent resume /${path}\`, and land it again.`;
  if ("agentCanMend" in outcome && outcome.agentCanMend) return "With --resolve the agent is asked to mend that.";
  return outcome.status === "conflict"
    ? "Commit, stash or move those files, and land it again."
    : "See to that, and land it again.";
}
