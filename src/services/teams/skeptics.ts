import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { turnSchema } from "../../contract/turn.js";
import type { Connectable } from "../runtime/call.js";
import type { AgentRequest, TurnCall } from "../start/draft.js";
import { runTeam, summarySchema } from "./run-team.js";

const DEFAULT_SKEPTICS = 3;
const VERDICTS = ["upheld", "refuted", "inconclusive"] as const;
type Verdict = (typeof VERDICTS)[number];

const SKEPTIC_BRIEF =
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
  verdict: Verdict;
  evidence: string;
}

export const verificationResult = resultKind("verification", () => ({
  verdict: z.enum(VERDICTS).nullable().describe("Null while a skeptic is still at work."),
  votes: z.object({ upheld: z.number().int(), refuted: z.number().int(), inconclusive: z.number().int() }),
  path: z.string().describe("The skeptics are at <path>/<index>."),
  skeptics: z.array(
    z.object({
      verdict: z.enum(VERDICTS).nullable().describe("Null unless its turn completed."),
      evidence: z.string().nullable(),
      turn: turnSchema,
    }),
  ),
  ...summarySchema.schema.shape,
}));

/** Has skeptics, which take the providers in rotation, try to refute the turn's prompt, and counts their votes. */
export async function verifyClaim(
  context: Connectable,
  base: AgentRequest,
  turn: TurnCall,
  options: { providers: string[]; skeptics?: number; waitMs: number | null },
): ReportOf<typeof verificationResult> {
  const { providers, skeptics: asked = Math.max(DEFAULT_SKEPTICS, providers.length), waitMs } = options;
  if (providers.length > asked) context.warn(`${asked} skeptics leave out ${providers.slice(asked).join(", ")}.`);
  const agents = providers.map((agent) => ({ ...base, agent }));
  const members = Array.from({ length: asked }, (_, at) => ({
    agent: agents[at % agents.length] ?? base,
    prompt: turn.prompt,
  }));
  const team = { ...base, stem: "verify", members, turn, concurrency: null, failFast: false, brief: SKEPTIC_BRIEF };
  const { path, turns, summary, cut, failure } = await runTeam(await context.connect(), team, waitMs);
  const votes = { upheld: 0, refuted: 0, inconclusive: 0 };
  const skeptics = turns.map((one) => {
    // Only a completed turn has an output, and that has passed the schema.
    const { verdict = null, evidence = null } = one.status === "completed" ? (one.output as Finding) : {};
    if (verdict) votes[verdict]++;
    return { verdict, evidence, turn: one };
  });
  const verdict = summary.totals.unfinished > 0 ? null : decide(votes, asked);
  const decisive = verdict === "upheld" || verdict === "refuted";
  if (failure && decisive) context.warn(`Not every skeptic voted. ${failure.message}`);
  return {
    result: { verdict, votes, path, skeptics, ...summary },
    error: cut ?? (decisive && failure?.code !== "blocked" ? null : failure),
  };
}

/** The majority is of all who were asked, so failures can't shrink it. A refutation is never outvoted. */
export function decide({ upheld, refuted }: Record<Verdict, number>, asked: number): Verdict {
  if (refuted > asked / 2) return "refuted";
  return upheld > asked / 2 && refuted === 0 ? "upheld" : "inconclusive";
}
