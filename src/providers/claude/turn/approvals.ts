import { z } from "zod/v3";
import { type Blocked, blockedOn, blockedOnQuestions } from "../../../contract/blocked.js";
import type { Answer, SessionEvent } from "../../../contract/session.js";
import { HoldQueue } from "../../shared/pending-requests.js";
import type { Launch } from "../../shared/session.js";
import type { Reply } from "../protocol/connection.js";
import type { RecordOf } from "../protocol/records.js";
import { QUESTION_TOOL } from "../settings/permissions.js";
import { type Denial, verdictOn } from "./verdict.js";

const requestSchema = z.object({
  tool_name: z.string(),
  tool_use_id: z.string().optional(),
  input: z.record(z.unknown()),
  mcp_server: z.object({ name: z.string() }).optional(),
});
type Request = z.infer<typeof requestSchema> & { id: string };

const questionsSchema = z.array(
  z.object({
    question: z.string(),
    multiSelect: z.boolean().default(false),
    options: z.array(z.object({ label: z.string(), description: z.string().nullable().default(null) })).default([]),
  }),
);

interface Outlets {
  emit(event: SessionEvent): void;
  reply(id: string, reply: Reply): void;
  denied(request: Request, denial: Denial): void;
}

/** Claude's questions and requests for approval. */
export class Approvals {
  private readonly queue: HoldQueue<string>;

  constructor(
    private readonly launch: Launch,
    private readonly outlets: Outlets,
  ) {
    this.queue = new HoldQueue(outlets.emit);
  }

  receive({ request_id: id, request: body }: RecordOf<"control_request">): void {
    const parsed = body.subtype === "can_use_tool" && requestSchema.safeParse(body).data;
    if (parsed) this.decide({ ...parsed, id });
    else this.outlets.reply(id, { error: `orcr doesn't answer ${body.subtype}` });
  }

  decide(request: Request): void {
    const verdict = verdictOn(request, this.launch);
    if (verdict.to === "allow") this.allow(request, verdict.changes);
    else if (verdict.to === "deny") this.deny(request, verdict);
    else
      this.queue.add({ key: request.id, blocked: blockedBy(request), reply: (answer) => this.reply(request, answer) });
  }

  answer(answer: Answer): void {
    this.queue.answer(answer);
  }

  withdraw(id: string): void {
    this.queue.withdraw(id);
  }

  private reply(request: Request, answer: Answer): void {
    if (answer.kind === "question") this.allow(request, { answers: answersByText(request, answer.answers) });
    else if (answer.allow) this.allow(request);
    else this.deny(request, { why: answer.reason ?? "The caller denied this.", outOfBounds: false });
  }

  private allow({ id, input }: Request, changes?: object): void {
    // The TUI holds a changed call against its ask rules anew, and shows a dialog if one matches.
    this.outlets.reply(id, { response: { behavior: "allow", updatedInput: changes && { ...input, ...changes } } });
  }

  private deny(request: Request, denial: Denial): void {
    this.outlets.denied(request, denial);
    this.outlets.reply(request.id, { response: { behavior: "deny", message: denial.why } });
  }
}

function blockedBy(request: Request): Blocked {
  const questions = questionsOf(request);
  if (questions.length > 0) return blockedOnQuestions(questions);
  const { tool_name: tool, input } = request;
  return blockedOn("permission", `${tool} needs approval.`, { tool, input });
}

function questionsOf({ tool_name, input }: Request): Blocked["questions"] {
  const asked = tool_name === QUESTION_TOOL ? questionsSchema.safeParse(input.questions).data : undefined;
  return (asked ?? []).map(({ question, options, multiSelect }, index) => ({
    id: `q${index + 1}`,
    text: question,
    options,
    multiple: multiSelect,
  }));
}

function answersByText(request: Request, answers: Record<string, string[]>): Record<string, string | undefined> {
  return Object.fromEntries(questionsOf(request).map(({ id, text }) => [text, answers[id]?.join(", ")]));
}
