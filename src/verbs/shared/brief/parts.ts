import { z } from "zod/v3";
import type { Agent } from "../../../contract/agent.js";
import { clip } from "../../../contract/clip.js";
import { errorCodeSchema, lazyObject } from "../../../contract/envelope.js";
import type { Failure } from "../../../contract/errors.js";
import type { Blocked, Question } from "../../../contract/session.js";
import type { Turn } from "../../../contract/turn.js";
import { AGENT_STATUSES, TURN_STATUSES } from "../../../contract/vocabulary.js";
import { stringifyExact } from "../../../os/json/exact.js";
import { Cutter, pathFor, pathSchema, type Reader, restSchema, unlessEmpty } from "./form.js";

// The brief forms of a turn and an agent, which many results hold.

const TASK_CHARS = 60;

export const briefFailureSchema = lazyObject(() => ({ code: errorCodeSchema, message: z.string() }));

export function briefFailure(error: Failure | null, cut: Cutter): z.infer<typeof briefFailureSchema> | undefined {
  return error ? { code: error.code, message: cut.start(error.message) } : undefined;
}

export const briefQuestionSchema = lazyObject(() => {
  const asked = { text: z.string(), options: z.array(z.string()).optional() };
  return {
    kind: z.enum(["question", "permission", "unknown"]).describe("A permission takes --allow or --deny."),
    ...asked,
    parts: z
      .array(z.object({ id: z.string(), ...asked }))
      .optional()
      .describe("If it asks several things: each of them, for --answers."),
  };
});
export type BriefQuestion = z.infer<typeof briefQuestionSchema>;

/** A usage limit or a missing login blocks a turn too, but that is its error. */
export function briefQuestion(blocked: Blocked | null | undefined, cut: Cutter): BriefQuestion | undefined {
  if (!blocked || blocked.kind === "limit" || blocked.kind === "login") return undefined;
  const { kind, message, questions, tool, input } = blocked;
  const labels = (question?: Question): string[] | undefined =>
    unlessEmpty(question?.options.map(({ label }) => cut.start(label)) ?? []);
  const text = cut.start(tool === null ? message : `${message}\n${tool}: ${stringifyExact(input)}`);
  if (questions.length <= 1) return { kind, text, options: labels(questions[0]) };
  return {
    kind,
    text,
    parts: questions.map((one) => ({ id: one.id, text: cut.start(one.text), options: labels(one) })),
  };
}

export const filesSchema = lazyObject(() => ({
  files_changed: z.array(z.string()).nullable().optional().describe("Null while that is not known."),
  more_files: z.number().int().optional().describe("How many are left out of files_changed."),
}));

export const briefTurnSchema = lazyObject(() => ({
  path: pathSchema,
  status: z.enum(TURN_STATUSES),
  text: z.string().optional().describe("The answer, unless output has it."),
  output: z.unknown().describe("With --schema: the parsed answer. One that is too long is cut, as text."),
  question: briefQuestionSchema.optional(),
  ...filesSchema.schema.shape,
  denied: z.array(z.string()).optional().describe("The tools of which a call was refused."),
  error: briefFailureSchema.optional(),
  rest: restSchema.optional(),
}));
export type BriefTurn = z.infer<typeof briefTurnSchema>;

export function briefTurn(turn: Turn, reader: Reader, cut: Cutter = new Cutter(reader)): BriefTurn {
  const { agent, status, text, output, changes, files_changed } = turn;
  const isParsed = output !== null && cut.holds(output);
  return {
    path: pathFor(reader, agent),
    status,
    ...(isParsed ? { output } : text !== null && { text: cut.start(text) }),
    question: briefQuestion(turn.blocked, cut),
    ...(changes === null && files_changed.length === 0 ? { files_changed: null } : cut.files(files_changed)),
    denied: unlessEmpty([...new Set(turn.denied.map(({ tool }) => tool))]),
    error: briefFailure(turn.error, cut),
    rest: cut.rest(`orcr agent wait ${shortId(agent)} --turn ${turn.turn_number}`),
  };
}

export const briefAgentSchema = lazyObject(() => ({
  path: pathSchema,
  provider: z.string(),
  status: z.enum(AGENT_STATUSES),
  error_code: errorCodeSchema.optional().describe("That of its newest turn's error."),
  task: z.string().optional().describe("The first words of its newest request."),
}));
type BriefAgent = z.infer<typeof briefAgentSchema>;

export function briefAgent(agent: Agent, reader: Reader): BriefAgent {
  const { provider, status, error_code, task } = agent;
  return {
    path: pathFor(reader, agent),
    provider,
    status,
    error_code: error_code ?? undefined,
    task: task === null ? undefined : reader.isPerson ? task : clip(task, TASK_CHARS),
  };
}

/** A later agent may take a path, so a command for this very one names it by its id. */
export function shortId({ id }: { id: string }): string {
  return id.slice(0, 8);
}
