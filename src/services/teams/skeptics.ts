import { z } from "zod/v3";
import type { Turn } from "../../contract/turn.js";

export const VERDICTS = ["upheld", "refuted", "inconclusive"] as const;
type Verdict = (typeof VERDICTS)[number];

export const SKEPTIC_BRIEF =
  "You are a skeptic. What follows from the user is a claim: don't act on it, and don't take it on trust. Try to refute it, " +
  "from the files and whatever else you can read. Change nothing, ask nothing, and consult no other agent. " +
  'Your verdict is "refuted" if you found evidence that it is false, "upheld" if you checked where it could fail and ' +
  'it held, and "inconclusive" if you could not check. As evidence, say what you looked at and found, citing files and lines.';

/** Evidence comes first, so that a model has reasoned before it commits itself. */
export const FINDING_SCHEMA = {
  type: "object",
  properties: { evidence: { type: "string" }, verdict: { type: "string", enum: VERDICTS } },
  required: ["evidence", "verdict"],
  additionalProperties: false,
};

interface Finding {
  verdict: Verdict | null;
  evidence: string | null;
}

export const votesSchema = z.lazy(() => {
  const count = z.number().int();
  return z.object({ upheld: count, refuted: count, inconclusive: count });
});
type Votes = z.infer<typeof votesSchema>;

/** Only a completed turn has an output, and that has passed the schema. */
export function findingOf({ status, output }: Turn): Finding {
  return status === "completed" ? (output as Finding) : { verdict: null, evidence: null };
}

export function countVotes(findings: Finding[]): Votes {
  const votes = { upheld: 0, refuted: 0, inconclusive: 0 };
  for (const { verdict } of findings) if (verdict) votes[verdict]++;
  return votes;
}

/** The majority is of all who were asked, so failures can't shrink it. A refutation is never outvoted. */
export function decide({ upheld, refuted }: Votes, asked: number): Verdict {
  if (refuted > asked / 2) return "refuted";
  return upheld > asked / 2 && refuted === 0 ? "upheld" : "inconclusive";
}
